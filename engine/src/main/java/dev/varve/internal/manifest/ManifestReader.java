package dev.varve.internal.manifest;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.log.RecordReader;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.tree.Catalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Rebuilds the catalog from the manifest, changing nothing. */
public final class ManifestReader {
  private ManifestReader() {}

  /** Reads all edits, and counts the bytes of a torn last one as dropped. */
  public static Catalog read(StoreDirectory directory, PagePool pool, Counters counters)
      throws IOException {
    return read(directory, pool, counters, _ -> {});
  }

  /** Also shows {@code progress} the catalog after each edit, up to any damage. */
  public static Catalog read(
      StoreDirectory directory, PagePool pool, Counters counters, Consumer<Catalog> progress)
      throws IOException {
    Path path = directory.manifest();
    try (RecordReader records =
        RecordReader.open(
            directory.fileSystem(), path, FileType.MANIFEST, OptionalLong.empty(), pool)) {
      Catalog catalog = null;
      while (records.next()) {
        Decoder payload = records.payload();
        if (records.type() != ManifestWriter.EDIT_RECORD) {
          throw payload.newerFormat("a record of type " + records.type());
        }
        try {
          catalog =
              Objects.requireNonNullElse(catalog, Catalog.empty(0))
                  .apply(EditCodec.decode(payload));
        } catch (IllegalArgumentException e) {
          throw payload.damaged("an edit does not fit the ones before: " + e.getMessage());
        }
        progress.accept(catalog);
      }
      // The first record was synced before the file got its name.
      RecordReader.Tail tail = records.scanTail();
      if (catalog == null || tail.provenSynced() > records.end()) {
        throw new CorruptionException(path, records.end(), "a synced record fails its checksum");
      }
      counters.droppedTailBytes.add(tail.bytes());
      return catalog;
    }
  }
}
