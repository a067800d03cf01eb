package dev.varve.internal.store;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import java.io.IOException;
import java.nio.file.Path;

/** Links or copies a store's files into a new directory, and commits them with a manifest. */
public final class CheckpointWriter {
  private CheckpointWriter() {}

  /**
   * Makes a checkpoint. That of a writable store has all writes before this call. That of a
   * read-only store has what the store shows now.
   */
  public static StoreCopy.Listing write(Engine engine, Path directory) {
    StoreDirectory source = engine.tables.directory();
    try (StoreCopy copy = new StoreCopy(source.other(directory), engine.tables.pool())) {
      copy.claim();
      try (StoreImage image = StoreImage.of(engine)) {
        copy.nameFiles(image.version());
        for (StoreImage.Piece piece : image.pieces()) {
          engine.lifecycle.checkOpen();
          if (piece.type() == StoreDirectory.Numbered.LOG) {
            image.read(piece, bytes -> copy.write(piece, bytes));
          } else {
            copy.link(piece, source, image.pathOf(piece));
          }
        }
        return copy.commit(image.version());
      }
    } catch (IOException e) {
      throw Failures.of("Could not make a checkpoint in " + directory, e);
    }
  }
}
