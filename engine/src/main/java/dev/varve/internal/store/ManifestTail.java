package dev.varve.internal.store;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.Version;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Follows the manifest of a store that another open may be writing. For one thread at a time. */
final class ManifestTail {
  private final StoreDirectory directory;
  private final PagePool pool;
  private final ManifestReader reader;

  ManifestTail(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
    reader = new ManifestReader(directory, pool);
  }

  /** The latest version, which is the same object for as long as no edit has come. */
  Version read(RecordReader.Reads reads) throws IOException {
    try {
      return reader.read(reads);
    } catch (CorruptionException mayHaveBeenReplaced) {
      return reader.read(
          reads); // On a full disk the writer reuses a manifest that it has replaced.
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    }
  }

  Version read() throws IOException {
    return read(RecordReader.Reads.CACHED);
  }

  /** Has the directory name the files of a version that was just read. */
  void nameFiles(Version version) throws IOException {
    new Ownership(directory, pool).establish(reader, version);
  }

  ManifestReader reader() {
    return reader;
  }
}
