package dev.varve.bench.engine;

import static java.util.stream.Collectors.joining;

import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.Layout;
import dev.varve.options.ReadMode;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The set-up of RocksDB that every ratio is measured against, under the names of its own options.
 * {@link RocksDbOptions} adds the caches. zstd keeps RocksDB's defaults: level 3, and no
 * dictionary.
 */
final class RocksDbTuning {
  /** For long scans. It is RocksDB's default for compaction. */
  static final int READAHEAD_BYTES = 2 << 20;

  private static final int RECYCLED_LOGS = 4;

  /** The defaults have this proportion, at which level 1 is as large as a full level 0. */
  private static final int FILES_IN_BASE_LEVEL = 4;

  // The proportions of RocksDB's own benchmark of BlobDB.
  private static final int BLOB_REFERENCE_BYTES = 32;
  private static final int FILES_IN_BASE_LEVEL_WITH_BLOBS = 8;

  /**
   * Universal compaction keeps one run in each level. With too few levels, each further run would
   * be one huge file.
   */
  private static final int UNIVERSAL_LEVELS = 40;

  private final EngineSettings settings;
  private final Map<String, String> options = new LinkedHashMap<>();

  private RocksDbTuning(EngineSettings settings) {
    this.settings = settings;
  }

  /** The user's own options come last, and so override the rest. */
  static Map<String, String> of(EngineSettings settings) {
    RocksDbTuning tuning = new RocksDbTuning(settings);
    tuning.set("create_if_missing", true);
    tuning.tuneTables();
    tuning.tuneCompression();
    tuning.tuneWrites();
    tuning.tuneLevels();
    tuning.tuneIo();
    if (settings.separation() != null) {
      tuning.tuneBlobs(settings.separation());
    }
    tuning.options.putAll(settings.options());
    return tuning.options;
  }

  private void tuneTables() {
    set("block_size", settings.knobs().blockBytes());
    set("block_align", settings.has(Tweak.ALIGNED_BLOCKS));
    set("cache_index_and_filter_blocks", settings.has(Tweak.CACHED_METADATA));
    set("data_block_index_type", "kDataBlockBinaryAndHash");
    set("block_restart_interval", 4);
    set("index_block_search_type", "kAuto");
    set("uniform_cv_threshold", 0.2);
    set(
        "filter_policy",
        settings.has(Tweak.NO_FILTERS)
            ? "nullptr"
            : "bloomfilter:" + settings.knobs().filterBitsPerKey());
    set("optimize_filters_for_hits", settings.has(Tweak.NO_LAST_LEVEL_FILTERS));
    if (settings.filterPrefixBytes() > 0) {
      set("prefix_extractor", "fixed:" + settings.filterPrefixBytes());
    }
  }

  private void tuneCompression() {
    set("compression", nameOf(settings.compression()));
    if (settings.knobs().uncompressedLevels() > 0) {
      set(
          "compression_per_level",
          settings.compressionPerLevel().stream().map(RocksDbTuning::nameOf).collect(joining(":")));
    }
  }

  private static String nameOf(Compression compression) {
    return switch (compression) {
      case NONE -> "kNoCompression";
      case LZ4 -> "kLZ4Compression";
      case ZSTD -> "kZSTD";
    };
  }

  private void tuneWrites() {
    MergeOperator merger = settings.knobs().mergeOperator();
    if (merger != null) {
      set("merge_operator", merger.label());
    }
    set("write_buffer_size", settings.writeBufferBytes());
    set("max_write_buffer_number", settings.knobs().writeBuffers());
    // As many threads of each kind as Varve has. A user's own jobs are split one to three, as
    // RocksDB does.
    int threads = settings.budget().threads();
    set("max_background_jobs", 2 * threads);
    String jobs = settings.options().getOrDefault("max_background_jobs", "");
    int flushes = jobs.matches("\\d{1,4}") ? Math.max(1, Integer.parseInt(jobs) / 4) : 0;
    set("max_background_flushes", flushes > 0 ? flushes : threads);
    set(
        "max_background_compactions",
        flushes > 0 ? Math.max(1, Integer.parseInt(jobs) - flushes) : threads);
    set("max_subcompactions", threads);
    set("memtable_whole_key_filtering", true);
    set("memtable_prefix_bloom_size_ratio", 0.02);
    // These two cost more than they gain on few cores.
    set("allow_concurrent_memtable_write", threads > 1);
    set("enable_write_thread_adaptive_yield", threads > 1);
    boolean syncs =
        settings.durability() == Durability.POWER_LOSS || settings.has(Tweak.SOME_SYNCED_WRITES);
    set("recycle_log_file_num", syncs ? RECYCLED_LOGS : 0);
  }

  private void tuneLevels() {
    set("level_compaction_dynamic_level_bytes", true);
    if (!settings.has(Tweak.DEFAULT_SIZES)) {
      set("target_file_size_base", settings.tableBytes());
      set("max_bytes_for_level_base", FILES_IN_BASE_LEVEL * settings.writeBufferBytes());
    }
    Knobs.Levels levels = settings.knobs().levels();
    if (levels != null) {
      set("level0_file_num_compaction_trigger", levels.level0Runs());
      set("max_bytes_for_level_multiplier", levels.fanout());
    }
    if (levels != null
        ? levels.universal()
        : Layout.parse(settings.layout()).equals(Layout.universal())) {
      set("compaction_style", "kCompactionStyleUniversal");
      set("num_levels", UNIVERSAL_LEVELS);
      set("compaction_options_universal.allow_trivial_move", true);
      if (levels != null) {
        set(
            "compaction_options_universal.max_size_amplification_percent",
            levels.extraSpacePercent());
      }
    }
  }

  private void tuneIo() {
    boolean direct = settings.readMode() == ReadMode.DIRECT;
    set("bytes_per_sync", 1 << 20);
    set("avoid_unnecessary_blocking_io", true);
    set("allow_mmap_reads", settings.readMode() == ReadMode.MAPPED);
    set("use_direct_reads", direct);
    set("use_direct_io_for_flush_and_compaction", direct);
    if (settings.compactionReadBytes() != null) {
      set("compaction_readahead_size", settings.compactionReadBytes());
    }
  }

  /**
   * Shrinks tables and levels, because compaction drives BlobDB's garbage collection. At their
   * usual size all keys would fit in one level, and each merge would move every old blob.
   */
  private void tuneBlobs(Separation separation) {
    long tableBytes =
        Math.ceilDiv(settings.writeBufferBytes() * BLOB_REFERENCE_BYTES, separation.valueBytes());
    set("enable_blob_files", true);
    set("min_blob_size", VarveLimits.MIN_SEPARATED_BYTES);
    set("blob_file_size", settings.writeBufferBytes());
    set("blob_compression_type", nameOf(settings.compression()));
    set("enable_blob_garbage_collection", true);
    set("blob_garbage_collection_age_cutoff", separation.ageCutoff());
    set("target_file_size_base", tableBytes);
    set("max_bytes_for_level_base", FILES_IN_BASE_LEVEL_WITH_BLOBS * tableBytes);
  }

  private void set(String name, Object value) {
    options.put(name, value.toString());
  }
}
