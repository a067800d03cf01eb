package dev.varve.internal.store;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.EmptyFolders;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.Version;
import dev.varve.io.FileSystem;
import dev.varve.options.Options;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Decides whether a directory is, or may become, a store, and locks it. */
public final class DirectoryClaim {
  private DirectoryClaim() {}

  /**
   * Opens the directory, and locks it for a writer. The caller closes it, also after a failure. A
   * directory that is refused is left as it was.
   */
  public static void claim(StoreDirectory directory, Options options) throws IOException {
    boolean mayCreate = options.createsIfMissing();
    FileSystem.Kind kind = directory.fileSystem().kind(directory.path());
    if (kind == FileSystem.Kind.FILE) {
      throw new StoreException(directory.path() + " is a file, not a directory");
    }
    if (kind == FileSystem.Kind.MISSING) {
      if (!mayCreate) {
        throw noStore(directory);
      }
      directory.create();
    }
    directory.open();
    if (!holdsStore(directory)) {
      refuseStrangers(directory);
      if (!mayCreate && !hasLockFile(directory)) {
        throw noStore(directory);
      }
      if (mayCreate && kind == FileSystem.Kind.DIRECTORY) {
        directory.create();
      }
    }
    if (!options.isReadOnly()) {
      lock(directory, /* shared= */ false);
    }
  }

  /** Opens and locks a directory, whatever it holds, and returns what undoes both. */
  public static Closeable lock(StoreDirectory directory, boolean shared) throws IOException {
    try {
      directory.open();
      if (!directory.tryLock(shared)) {
        throw new StoreLockedException(directory.path());
      }
      return directory;
    } catch (Throwable e) {
      Failures.closeQuietly(directory);
      throw e;
    }
  }

  /**
   * Reads the {@link Version} from a claimed directory's manifest, or makes an empty one if
   * creation never finished. The bytes of a torn last edit are counted as dropped.
   */
  static Version readVersion(
      StoreDirectory directory,
      ManifestTail manifest,
      PagePool pool,
      Counters counters,
      boolean mayCreate)
      throws IOException {
    if (holdsStore(directory)) {
      Version version = manifest.read();
      counters.droppedTailBytes.add(manifest.reader().droppedBytes());
      manifest.nameFiles(version);
      return version;
    }
    // Creation makes the manifest before any log or table.
    if (!new Ownership(directory, pool).filesOfAnyStore().isEmpty() && !holdsStore(directory)) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    }
    if (!mayCreate) {
      throw noStore(directory);
    }
    Version empty = Version.empty(Checksums.newSalt());
    ListedFiles.name(directory, empty);
    directory.skipTo(directory.highest(StoreDirectory.Numbered.DRAFT) + 1);
    try (ManifestWriter writer = new ManifestWriter(directory, pool, 0)) {
      writer.replace(empty);
    }
    return empty;
  }

  private static boolean hasLockFile(StoreDirectory directory) throws IOException {
    return directory.fileSystem().kind(directory.lockFile()) != FileSystem.Kind.MISSING;
  }

  private static boolean holdsStore(StoreDirectory directory) throws IOException {
    return directory.fileSystem().kind(directory.manifest()) != FileSystem.Kind.MISSING;
  }

  private static void refuseStrangers(StoreDirectory directory) throws IOException {
    List<String> names = directory.fileSystem().list(directory.path());
    if (names.contains("CURRENT")
        && names.stream().anyMatch(name -> name.startsWith("MANIFEST-"))) {
      throw new StoreException(
          directory.path() + " holds a RocksDB or LevelDB database, not a Varve store");
    }
    if (names.contains(StoreCopy.RESTORING)) {
      throw new StoreException(directory.path() + " holds a restore that has not finished");
    }
    if (hasLockFile(directory)) {
      return;
    }
    for (String name : names) {
      // A crash may keep the first draft and lose the lock file.
      if (!EmptyFolders.mayHold(name) && !FileName.isReserved(name)) {
        throw new StoreException(
            directory.path() + " is not a Varve store and not empty: it holds " + name);
      }
    }
  }

  private static StoreException noStore(StoreDirectory directory) {
    return new StoreException("There is no Varve store in " + directory.path());
  }
}
