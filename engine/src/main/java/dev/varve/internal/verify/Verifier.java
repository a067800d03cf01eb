package dev.varve.internal.verify;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.log.RecordReader;
import dev.varve.internal.manifest.ManifestReader;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.wal.LogReplay;
import dev.varve.internal.write.WriteHead;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the manifest, the logs and every table and blob file from the device, and throws on any
 * damage.
 */
public final class Verifier {
  private final StoreState state;
  private final @Nullable WriteHead head;

  /** A read-only store has no head. */
  public Verifier(StoreState state, @Nullable WriteHead head) {
    this.state = state;
    this.head = head;
  }

  public void verify() {
    if (head == null) {
      verifyManifestAndLogs();
    } else {
      head.betweenWrites(() -> state.installer().whilePaused(this::verifyManifestAndLogs));
    }
    try (RetainedTables tables = new RetainedTables(state.views())) {
      tables.live().blobs().forEach(file -> file.verify(state.lifecycle()::checkOpen));
      tables
          .live()
          .all()
          .forEach(table ->
              TableCheck.verifyOnDevice(state.tables(), table, state.lifecycle()::checkOpen));
    }
  }

  /** Unlike recovery, this knows what the files must hold, so it accepts no torn tail. */
  private void verifyManifestAndLogs() {
    if (state.health().inOutage()) {
      return; // Both are known to be unsound, and are about to be replaced.
    }
    ReadView view = state.views().current();
    StoreDirectory directory = state.directory();
    try {
      if (!new ManifestReader(directory, state.pool())
          .read(RecordReader.Reads.UNCACHED)
          .equals(view.catalog())) {
        throw new CorruptionException(directory.manifest(), 0, "an edit has been lost");
      }
      Catalog expected =
          head == null ? view.catalog() : view.catalog().apply(Edit.of(head.log().end()));
      new LogReplay(directory, state.pool(), expected, RecordReader.Reads.UNCACHED).replay(_ -> {});
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not verify " + directory.path(), e);
    }
  }
}
