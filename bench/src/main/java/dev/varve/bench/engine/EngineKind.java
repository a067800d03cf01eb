package dev.varve.bench.engine;

import dev.varve.bench.Labels;
import java.nio.file.Path;
import java.util.List;

/** The engines that are built in. */
public enum EngineKind implements EngineProvider {
  VARVE,
  ROCKSDB,
  /** RocksDB with an LRU cache of rows, as large as {@code --cache-size}, on top of its memory. */
  ROCKSDB_ROW_CACHE,
  LMDB;

  @Override
  public Engine open(Path directory, EngineSettings settings) {
    return switch (this) {
      case VARVE -> new VarveEngine(directory, settings);
      case ROCKSDB, ROCKSDB_ROW_CACHE -> new RocksDbEngine(directory, settings, cachesRows());
      case LMDB -> new LmdbEngine(directory);
    };
  }

  @Override
  public boolean wantsJemalloc() {
    return this == ROCKSDB || this == ROCKSDB_ROW_CACHE;
  }

  @Override
  public boolean cachesRows() {
    return this == ROCKSDB_ROW_CACHE;
  }

  @Override
  public List<String> jvmOptions() {
    return this == LMDB ? LmdbEngine.JVM_OPTIONS : List.of();
  }

  @Override
  public String label() {
    return Labels.of(this);
  }

  @Override
  public String toString() {
    return label();
  }
}
