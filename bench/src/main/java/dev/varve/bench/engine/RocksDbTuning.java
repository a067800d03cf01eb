package dev.varve.bench.engine;

import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.Layout;
import dev.varve.options.ReadMode;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompactionOptionsUniversal;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.Filter;
import org.rocksdb.HyperClockCache;
import org.rocksdb.IndexSearchType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** The set-up of RocksDB that every ratio is measured against, and the native objects behind it. */
final class RocksDbTuning implements AutoCloseable {
  /** For long scans. It is RocksDB's default for compaction. */
  static final int READAHEAD_BYTES = 2 << 20;

  private static final int AUTOMATIC_SHARDS = -1;
  private static final int RECYCLED_LOGS = 4;
  private static final int ZSTD_LEVEL = 1;

  /** The defaults have this proportion, at which level 1 is as large as a full level 0. */
  private static final int FILES_IN_BASE_LEVEL = 4;

  // The proportions of RocksDB's own benchmark of BlobDB.
  private static final int BLOB_REFERENCE_BYTES = 32;
  private static final int FILES_IN_BASE_LEVEL_WITH_BLOBS = 8;

  /** Universal compaction keeps a run in each level, and any more in one huge file each. */
  private static final int UNIVERSAL_LEVELS = 40;

  private final EngineSettings settings;
  private final Cache cache;
  private final @Nullable Cache rowCache;
  private final Filter filter;
  private final CompressionOptions codec = new CompressionOptions();
  private final CompactionOptionsUniversal universal = new CompactionOptionsUniversal();
  private final Options options = new Options();

  RocksDbTuning(EngineSettings settings, boolean cachesRows) {
    this.settings = settings;
    filter = new BloomFilter(settings.knobs().filterBitsPerKey());
    cache =
        settings.has(Tweak.STOCK_READS)
            ? new LRUCache(settings.cacheBytes())
            : new HyperClockCache(
                settings.cacheBytes(),
                settings.knobs().blockBytes(),
                AUTOMATIC_SHARDS,
                /* strictCapacityLimit= */ false);
    // The clock cache takes only keys of 16 bytes.
    rowCache = cachesRows ? new LRUCache(settings.cacheBytes()) : null;
    if (rowCache != null) {
      options.setRowCache(rowCache);
    }
    options.setCreateIfMissing(true);
    tuneTables();
    tuneCompression();
    tuneWrites();
    tuneLevels();
    tuneIo();
    Separation separation = settings.separation();
    if (separation != null) {
      tuneBlobs(separation);
    }
  }

  Options options() {
    return options;
  }

  private void tuneTables() {
    BlockBasedTableConfig tables =
        new BlockBasedTableConfig()
            .setBlockSize(settings.knobs().blockBytes())
            .setBlockCache(cache)
            .setBlockAlign(settings.has(Tweak.ALIGNED_BLOCKS))
            .setCacheIndexAndFilterBlocks(settings.has(Tweak.CACHED_METADATA))
            .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
            .setBlockRestartInterval(4)
            .setIndexSearchType(IndexSearchType.kAuto)
            .setUniformCvThreshold(0.2);
    options.setTableFormatConfig(
        settings.has(Tweak.NO_FILTERS) ? tables : tables.setFilterPolicy(filter));
    options.setOptimizeFiltersForHits(settings.has(Tweak.NO_LAST_LEVEL_FILTERS));
    if (settings.filterPrefixBytes() > 0) {
      options.useFixedLengthPrefixExtractor(settings.filterPrefixBytes());
    }
  }

  private void tuneCompression() {
    options.setCompressionType(typeOf(settings.compression()));
    if (settings.knobs().uncompressedLevels() > 0) {
      options.setCompressionPerLevel(
          settings.compressionPerLevel().stream().map(RocksDbTuning::typeOf).toList());
    }
    if (settings.compression() == Compression.ZSTD) {
      // Its default level is slower than the one Varve uses.
      options.setCompressionOptions(codec.setLevel(ZSTD_LEVEL));
    }
  }

  private static CompressionType typeOf(Compression compression) {
    return switch (compression) {
      case NONE -> CompressionType.NO_COMPRESSION;
      case LZ4 -> CompressionType.LZ4_COMPRESSION;
      case ZSTD -> CompressionType.ZSTD_COMPRESSION;
    };
  }

  private void tuneWrites() {
    MergeOperator merger = settings.knobs().mergeOperator();
    if (merger != null) {
      options.setMergeOperatorName(merger.label());
    }
    boolean syncs =
        settings.durability() == Durability.POWER_LOSS || settings.has(Tweak.SOME_SYNCED_WRITES);
    // As many background threads as Varve has. The switches for few cores hold only while that is
    // one.
    int threads = settings.budget().threads();
    options
        .setWriteBufferSize(settings.writeBufferBytes())
        .setMaxWriteBufferNumber(settings.knobs().writeBuffers())
        .setMaxBackgroundJobs(2 * threads)
        .setMaxSubcompactions(threads)
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02)
        .setAllowConcurrentMemtableWrite(threads > 1)
        .setEnableWriteThreadAdaptiveYield(threads > 1)
        .setRecycleLogFileNum(syncs ? RECYCLED_LOGS : 0);
  }

  private void tuneLevels() {
    options.setLevelCompactionDynamicLevelBytes(true);
    if (!settings.has(Tweak.DEFAULT_SIZES)) {
      options
          .setTargetFileSizeBase(settings.tableBytes())
          .setMaxBytesForLevelBase(FILES_IN_BASE_LEVEL * settings.writeBufferBytes());
    }
    Knobs.Levels levels = settings.knobs().levels();
    if (levels != null) {
      options
          .setLevel0FileNumCompactionTrigger(levels.level0Runs())
          .setMaxBytesForLevelMultiplier(levels.fanout());
      universal.setMaxSizeAmplificationPercent(levels.extraSpacePercent());
    }
    if (levels != null
        ? levels.universal()
        : Layout.parse(settings.layout()).equals(Layout.universal())) {
      options
          .setCompactionStyle(CompactionStyle.UNIVERSAL)
          .setNumLevels(UNIVERSAL_LEVELS)
          .setCompactionOptionsUniversal(universal.setAllowTrivialMove(true));
    }
  }

  private void tuneIo() {
    boolean direct = settings.readMode() == ReadMode.DIRECT;
    options
        .setBytesPerSync(1 << 20)
        .setAvoidUnnecessaryBlockingIO(true)
        .setAllowMmapReads(settings.readMode() == ReadMode.MAPPED)
        .setUseDirectReads(direct)
        .setUseDirectIoForFlushAndCompaction(direct);
    Integer readBytes = settings.compactionReadBytes();
    if (readBytes != null) {
      options.setCompactionReadaheadSize(readBytes);
    }
  }

  /**
   * Compaction drives BlobDB's garbage collection. Left at their size, the levels would hold all
   * keys in one, and each merge would move every old blob.
   */
  private void tuneBlobs(Separation separation) {
    long tableBytes =
        Math.ceilDiv(settings.writeBufferBytes() * BLOB_REFERENCE_BYTES, separation.valueBytes());
    options
        .setEnableBlobFiles(true)
        .setMinBlobSize(VarveLimits.MIN_SEPARATED_BYTES)
        .setBlobFileSize(settings.writeBufferBytes())
        .setBlobCompressionType(options.compressionType())
        .setEnableBlobGarbageCollection(true)
        .setBlobGarbageCollectionAgeCutoff(separation.ageCutoff())
        .setTargetFileSizeBase(tableBytes)
        .setMaxBytesForLevelBase(FILES_IN_BASE_LEVEL_WITH_BLOBS * tableBytes);
  }

  @Override
  public void close() {
    options.close();
    codec.close();
    universal.close();
    filter.close();
    cache.close();
    if (rowCache != null) {
      rowCache.close();
    }
  }
}
