package dev.varve.bench.dbbench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineKind;
import dev.varve.internal.io.EmptyFolders;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.store.DirectoryClaim;
import dev.varve.internal.store.Ownership;
import dev.varve.io.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Empties a store for a new fill. It removes only that engine's files, and only from its stores.
 */
record StoreWiper(EngineKind engine, Path folder) {
  private static final byte[] MANIFEST_MAGIC = "VarveMan".getBytes(US_ASCII);

  /** Whether the folder holds a store of this engine. Throws if it holds anything else. */
  boolean findsStore() throws IOException {
    if (!Files.exists(folder)) {
      return false;
    } else if (!Files.isDirectory(folder)) {
      throw new BenchException(folder + " is not a folder");
    }
    List<String> names;
    try (Stream<Path> files = Files.list(folder)) {
      names =
          files
              .map(it -> String.valueOf(it.getFileName()))
              .filter(it -> !EmptyFolders.mayHold(it))
              .toList();
    }
    boolean isStore = engine == EngineKind.VARVE ? isVarve(names) : isRocksDb(names);
    if (!isStore && !names.isEmpty()) {
      throw new BenchException(
          "%s is not empty, and not a store of --engine=%s; it is left as it is"
              .formatted(folder, engine));
    }
    return isStore;
  }

  void wipe() throws IOException {
    if (!findsStore()) {
      Files.createDirectories(folder);
    } else if (engine == EngineKind.VARVE) {
      wipeVarve();
    } else {
      RocksDB.loadLibrary();
      try (Options options = new Options()) {
        RocksDB.destroyDB(folder.toString(), options);
        Files.createDirectories(folder);
      } catch (RocksDBException e) {
        throw new BenchException("could not empty " + folder + ": " + e.getMessage(), e);
      }
    }
  }

  /** A lock file without a manifest is what an interrupted wipe leaves. */
  private boolean isVarve(List<String> names) throws IOException {
    StoreDirectory directory = new StoreDirectory(Platform.fileSystem(), folder);
    if (!Files.exists(directory.manifest())) {
      return names.contains(String.valueOf(directory.lockFile().getFileName()));
    }
    try (InputStream manifest = Files.newInputStream(directory.manifest())) {
      return Arrays.equals(manifest.readNBytes(MANIFEST_MAGIC.length), MANIFEST_MAGIC);
    }
  }

  /**
   * Whether the files are RocksDB's. The first two names are not enough, as LevelDB has them too.
   */
  private static boolean isRocksDb(List<String> names) {
    return names.contains("CURRENT")
        && names.stream().anyMatch(name -> name.startsWith("MANIFEST-"))
        && names.stream().anyMatch(name -> name.startsWith("OPTIONS-"));
  }

  private void wipeVarve() throws IOException {
    StoreDirectory directory = new StoreDirectory(Platform.fileSystem(), folder);
    try (Closeable _ = DirectoryClaim.lock(directory, /* shared= */ false);
        PagePool pool = new PagePool(Platform.allocator(), 16 << 20)) {
      Files.deleteIfExists(directory.manifest());
      for (FileName name : new Ownership(directory, pool).filesOfAnyStore()) {
        Files.delete(directory.file(name));
      }
    }
  }
}
