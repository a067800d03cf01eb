package dev.varve.internal.store;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.Version;
import dev.varve.io.DisplacedException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Follows the manifest of a store that another open may be writing. For one thread at a time. */
final class ManifestTail {
  /** A lock file, and the salt of a manifest that was read beside it. */
  private record Seen(Object lock, long salt) {}

  private final StoreDirectory directory;
  private final PagePool pool;
  private final ManifestReader reader;
  private volatile @Nullable Seen seen;

  ManifestTail(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
    reader = new ManifestReader(directory, pool);
  }

  /** Another tail, which follows the same history of the store. Any thread may call this. */
  ManifestTail fork() {
    ManifestTail fork = new ManifestTail(directory, pool);
    fork.seen = seen;
    return fork;
  }

  /**
   * The latest version, which is the same object for as long as no edit has come.
   *
   * @throws DisplacedException if the store was replaced. A restored store has the same id and file
   *     names, but unlike a writer a restore replaces both the manifest and the lock file
   */
  Version read(RecordReader.Reads reads) throws IOException {
    Object lock = directory.lockIdentity();
    Version version = readEdits(reads);
    Seen last = seen;
    if (last != null
        && last.salt() != reader.salt()
        && !last.lock().equals(directory.lockIdentity())) {
      throw new DisplacedException(
          directory.path(), "It now holds another store, or another history of it. Open it again");
    }
    if (lock != null) {
      seen = new Seen(lock, reader.salt());
    }
    return version;
  }

  Version read() throws IOException {
    return read(RecordReader.Reads.CACHED);
  }

  private Version readEdits(RecordReader.Reads reads) throws IOException {
    try {
      return reader.read(reads);
    } catch (CorruptionException mayHaveBeenReplaced) {
      return reader.read(
          reads); // On a full disk the writer reuses a manifest that it has replaced.
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    }
  }

  /** Has the directory name the files of a version that was just read. */
  void nameFiles(Version version) throws IOException {
    new Ownership(directory, pool).establish(reader, version);
  }

  ManifestReader reader() {
    return reader;
  }
}
