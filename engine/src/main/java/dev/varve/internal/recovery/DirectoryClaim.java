package dev.varve.internal.recovery;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.manifest.ManifestReader;
import dev.varve.internal.manifest.ManifestWriter;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.tree.Catalog;
import dev.varve.io.FileSystem;
import dev.varve.options.Options;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Decides whether a directory is, or may become, a store, and locks it. */
public final class DirectoryClaim {
  private DirectoryClaim() {}

  /** Returns the lock. A directory that is refused is left as it was. */
  public static Closeable claim(StoreDirectory directory, Options options) throws IOException {
    boolean mayCreate = options.createsIfMissing();
    FileSystem fileSystem = directory.fileSystem();
    Path path = directory.path();
    FileSystem.Kind kind = fileSystem.kind(path);
    if (kind == FileSystem.Kind.FILE) {
      throw new StoreException(path + " is a file, not a directory");
    }
    if (kind == FileSystem.Kind.DIRECTORY && !holdsStore(directory)) {
      refuseStrangers(directory);
    }
    boolean isNew = kind == FileSystem.Kind.MISSING || !holdsStore(directory);
    if (isNew && !mayCreate && fileSystem.kind(directory.lockFile()) == FileSystem.Kind.MISSING) {
      throw noStore(directory);
    }
    if (isNew && mayCreate) {
      directory.create();
    }
    return lock(directory, options.isReadOnly());
  }

  /** Locks a directory, whatever it holds. */
  public static Closeable lock(StoreDirectory directory, boolean shared) throws IOException {
    FileSystem fileSystem = directory.fileSystem();
    if (shared && fileSystem.kind(directory.lockFile()) == FileSystem.Kind.MISSING) {
      // A copy that left the file out. No writer has it open, or there would be one.
      return () -> {};
    }
    Closeable lock = fileSystem.tryLock(directory.lockFile(), shared);
    if (lock == null) {
      throw new StoreLockedException(directory.path());
    }
    return lock;
  }

  /** Reads the catalog of a locked directory, or makes an empty one if creation never finished. */
  public static Catalog readCatalog(
      StoreDirectory directory, PagePool pool, Counters counters, boolean mayCreate)
      throws IOException {
    if (holdsStore(directory)) {
      return ManifestReader.read(directory, pool, counters);
    }
    // Creation makes the manifest before any log or table.
    if (!directory.list(StoreDirectory.Numbered.LOG).isEmpty()
        || !directory.list(StoreDirectory.Numbered.TABLE).isEmpty()
        || !directory.list(StoreDirectory.Numbered.BLOB).isEmpty()) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    }
    if (!mayCreate) {
      throw noStore(directory);
    }
    directory.skipTo(directory.highest(StoreDirectory.Numbered.DRAFT) + 1);
    Catalog empty = Catalog.empty(Checksums.newSalt());
    try (ManifestWriter manifest = new ManifestWriter(directory, pool, 0)) {
      manifest.replace(empty);
    }
    return empty;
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
    if (directory.fileSystem().kind(directory.lockFile()) != FileSystem.Kind.MISSING) {
      return;
    }
    for (String name : names) {
      // An empty volume has lost+found. A crash may keep the first draft and lose the lock file.
      if (!name.equals("lost+found")
          && !directory.isNamed(StoreDirectory.Numbered.DRAFT, name)
          && !name.startsWith("varve.")) {
        throw new StoreException(
            directory.path() + " is not a Varve store and not empty: it holds " + name);
      }
    }
  }

  private static StoreException noStore(StoreDirectory directory) {
    return new StoreException("There is no Varve store in " + directory.path());
  }
}
