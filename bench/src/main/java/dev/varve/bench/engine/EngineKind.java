package dev.varve.bench.engine;

import dev.varve.bench.Labels;
import java.nio.file.Path;
import java.util.List;

/** The engines that the lab can run. */
public enum EngineKind {
  VARVE,
  ROCKSDB,
  /** RocksDB with a cache of rows as large as its cache of blocks, and so twice the memory. */
  ROCKSDB_ROW_CACHE,
  LMDB;

  /** Opens or creates this engine's store in the folder. */
  public Engine open(Path directory, EngineSettings settings) {
    return switch (this) {
      case VARVE -> new VarveEngine(directory, settings);
      case ROCKSDB, ROCKSDB_ROW_CACHE -> new RocksDbEngine(directory, settings, cachesRows());
      case LMDB -> new LmdbEngine(directory);
    };
  }

  /** Whether the engine calls malloc on its hot paths, and so gains from a better allocator. */
  public boolean wantsJemalloc() {
    return this == ROCKSDB || this == ROCKSDB_ROW_CACHE;
  }

  /** Whether a get caches its row, so that reading a block once does not warm all of it. */
  public boolean cachesRows() {
    return this == ROCKSDB_ROW_CACHE;
  }

  /** What the engine's binding needs of its JVM. */
  public List<String> jvmOptions() {
    return this == LMDB ? LmdbEngine.JVM_OPTIONS : List.of();
  }

  /** The name in options and results. */
  public String label() {
    return Labels.of(this);
  }

  @Override
  public String toString() {
    return label();
  }
}
