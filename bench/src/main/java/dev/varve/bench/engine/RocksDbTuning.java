package dev.varve.bench.engine;

import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.Filter;
import org.rocksdb.HyperClockCache;
import org.rocksdb.IndexSearchType;
import org.rocksdb.Options;

/** The set-up of RocksDB that every ratio is measured against, and the native objects behind it. */
final class RocksDbTuning implements AutoCloseable {
  private static final int BLOCK_BYTES = 8192;
  private static final int FILTER_BITS_PER_KEY = 10;
  private static final int AUTOMATIC_SHARDS = -1;
  private static final int RECYCLED_LOGS = 4;
  private static final int ZSTD_LEVEL = 1;

  private final Cache cache;
  private final Filter filter = new BloomFilter(FILTER_BITS_PER_KEY);
  private final CompressionOptions codec = new CompressionOptions();
  private final Options options = new Options();

  RocksDbTuning(EngineSettings settings) {
    cache =
        new HyperClockCache(
            settings.cacheBytes(), BLOCK_BYTES, AUTOMATIC_SHARDS, /* strictCapacityLimit= */ false);
    options.setCreateIfMissing(true);
    tuneTables(settings.compression());
    tuneWrites(settings.durability());
    tuneIo(settings.readMode());
  }

  Options options() {
    return options;
  }

  private void tuneTables(Compression compression) {
    options.setTableFormatConfig(
        new BlockBasedTableConfig()
            .setBlockSize(BLOCK_BYTES)
            .setBlockCache(cache)
            .setFilterPolicy(filter)
            .setCacheIndexAndFilterBlocks(false)
            .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
            .setBlockRestartInterval(4)
            .setIndexSearchType(IndexSearchType.kAuto)
            .setUniformCvThreshold(0.2));
    options.setLevelCompactionDynamicLevelBytes(true);
    options.setCompressionType(
        switch (compression) {
          case NONE -> CompressionType.NO_COMPRESSION;
          case LZ4 -> CompressionType.LZ4_COMPRESSION;
          case ZSTD -> CompressionType.ZSTD_COMPRESSION;
        });
    if (compression == Compression.ZSTD) {
      // Its default level is slower than the one Varve uses.
      options.setCompressionOptions(codec.setLevel(ZSTD_LEVEL));
    }
  }

  private void tuneWrites(Durability durability) {
    options
        .setWriteBufferSize(EngineSettings.WRITE_BUFFER_BYTES)
        .setMaxWriteBufferNumber(EngineSettings.WRITE_BUFFERS)
        .setMaxBackgroundJobs(2)
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02)
        .setAllowConcurrentMemtableWrite(false)
        .setEnableWriteThreadAdaptiveYield(false)
        .setRecycleLogFileNum(durability == Durability.POWER_LOSS ? RECYCLED_LOGS : 0);
  }

  private void tuneIo(ReadMode readMode) {
    options
        .setBytesPerSync(1 << 20)
        .setAvoidUnnecessaryBlockingIO(true)
        .setAllowMmapReads(readMode == ReadMode.MAPPED)
        .setUseDirectReads(readMode == ReadMode.DIRECT)
        .setUseDirectIoForFlushAndCompaction(readMode == ReadMode.DIRECT);
  }

  @Override
  public void close() {
    options.close();
    codec.close();
    filter.close();
    cache.close();
  }
}
