package dev.varve.bench.dbbench;

import dev.varve.bench.BenchException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Turns the flags that were given into RocksDB's own options, which override the lab's tuning.
 * {@code rocksdb.properties} lists the flags that map directly to one option.
 *
 * <p>Among the flags without effect are those for the blob, secondary and compressed caches, single
 * reads and transactions, Ribbon filters, other table formats, and several column families or
 * stores.
 */
final class RocksDbFlags {
  /** These flags need RocksDB's LRU cache, since the lab's clock cache cannot take them. */
  private static final List<String> OF_STOCK_CACHE =
      List.of(
          "cache_numshardbits",
          "cache_high_pri_pool_ratio",
          "cache_low_pri_pool_ratio",
          "prepopulate_block_cache");

  private final Flags flags;
  private final Map<String, String> options = new LinkedHashMap<>();

  private RocksDbFlags(Flags flags) {
    this.flags = flags;
  }

  /**
   * Returns the options. By default RocksDB gets the lab's clock cache, which also has the memory
   * that the write buffers leave. It gets an LRU cache of exactly {@code cacheBytes}, as in
   * db_bench, if a flag needs one or {@code mayShareCache} is false. That is the case when the
   * memory is below 16 MiB or above 1 TiB.
   */
  static Map<String, String> options(Flags flags, long cacheBytes, boolean mayShareCache) {
    RocksDbFlags it = new RocksDbFlags(flags);
    it.setWrites();
    it.setCompression();
    it.setCompaction();
    it.setTables();
    it.setCache(cacheBytes, mayShareCache);
    for (String entry : Flags.resource("rocksdb").getProperty("options").split("\\s+", -1)) {
      List<String> parts = List.of(entry.split("[=:,]", -1));
      String flag = parts.getFirst();
      if (flags.has(flag) && parts.size() > 2) {
        it.set(parts.get(1), parts.get(2 + (int) flags.integer(flag, 0, 0, parts.size() - 3)));
      } else if (flags.has(flag)) {
        it.set(parts.getLast(), flags.get(flag, ""));
      }
    }
    return it.options;
  }

  private void setWrites() {
    String memtable = flags.text("memtablerep", "skip_list").toLowerCase(Locale.ROOT);
    set(
        "memtable_factory",
        switch (memtable) {
          case "skip_list" -> memtable + ":" + flags.integer("skip_list_lookahead", 0);
          case "vector" -> memtable;
          case "prefix_hash", "hash_linkedlist" ->
              memtable + ":" + flags.integer("hash_bucket_count", 1 << 20);
          default -> throw new BenchException("unknown --memtablerep '" + memtable + "'");
        });
    if (!memtable.equals("skip_list")) {
      set("allow_concurrent_memtable_write", false);
    }
    if (flags.has("max_background_jobs")) {
      // RocksDB divides the jobs itself only if neither kind has a number.
      set("max_background_flushes", -1);
      set("max_background_compactions", -1);
    }
  }

  private void setCompression() {
    String codec = codec("compression_type", "lz4");
    long plainLevels = Math.clamp(flags.integer("min_level_to_compress", 0), 0, Short.MAX_VALUE);
    set("compression", codec);
    if (plainLevels > 0) {
      set("compression_per_level", "kNoCompression:".repeat((int) plainLevels) + codec);
    }
    set(
        "blob_compression_type",
        codec("blob_compression_type", flags.text("compression_type", "lz4")));
    set("wal_compression", codec("wal_compression", "none"));
  }

  private String codec(String flag, String usual) {
    String name = flags.text(flag, usual).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "none" -> "kNoCompression";
      case "zstd" -> "kZSTD";
      default ->
          Stream.of("Snappy", "Zlib", "BZip2", "LZ4", "LZ4HC", "Xpress")
              .filter(name::equalsIgnoreCase)
              .map(it -> "k" + it + "Compression")
              .findAny()
              .orElseThrow(() -> new BenchException("unknown --" + flag + " '" + name + "'"));
    };
  }

  private void setCompaction() {
    // For db_bench, 0 means RocksDB's default.
    Map.of(
            "size_ratio",
            1L,
            "min_merge_width",
            2L,
            "max_merge_width",
            0xFFFF_FFFFL,
            "max_size_amplification_percent",
            200L)
        .forEach((name, usual) -> {
          if (flags.has("universal_" + name)) {
            long value = flags.integer("universal_" + name, 0);
            set("compaction_options_universal." + name, value == 0 ? usual : value);
          }
        });
    long megabytes = flags.integer("fifo_compaction_max_table_files_size_mb", 0, 0, 1L << 40);
    if (megabytes > 0) {
      set("compaction_options_fifo.max_table_files_size", megabytes << 20);
    }
  }

  private void setTables() {
    if (flags.integer("bloom_bits", 0) > 0) {
      set("filter_policy", "bloomfilter:" + flags.integer("bloom_bits", 0));
    }
    if (flags.integer("prefix_size", 0) > 0) {
      set("prefix_extractor", "fixed:" + flags.integer("prefix_size", 0));
    }
    if (!flags.isOn("use_data_block_hash_index", true)) {
      set("data_block_index_type", "kDataBlockBinarySearch");
    }
    boolean partitionsFilters = flags.isOn("partition_index_and_filters", false);
    set("partition_filters", partitionsFilters);
    if (flags.isOn("partition_index", false) || partitionsFilters) {
      set("index_type", "kTwoLevelIndexSearch");
    } else if (flags.isOn("index_with_first_key", false)) {
      set("index_type", "kBinarySearchWithFirstKey");
    }
  }

  private void setCache(long bytes, boolean mayShare) {
    String type = flags.text("cache_type", "hyper_clock_cache");
    if (bytes <= 0) {
      set("no_block_cache", true);
    } else if (!type.equals("lru_cache") && !type.endsWith("clock_cache")) {
      throw new BenchException("unknown --cache_type '" + type + "'");
    } else if (!mayShare
        || type.equals("lru_cache")
        || OF_STOCK_CACHE.stream().anyMatch(flags::has)) {
      StringJoiner cache = new StringJoiner(";", "block_cache={", "};");
      cache
          .add("capacity=" + bytes)
          .add("num_shard_bits=" + flags.integer("cache_numshardbits", -1, -1, 19));
      for (String ratio : List.of("high_pri_pool_ratio", "low_pri_pool_ratio")) {
        cache.add(ratio + "=" + flags.decimal("cache_" + ratio, 0));
      }
      boolean warms = flags.integer("prepopulate_block_cache", 0, 0, 1) == 1;
      set(
          "block_based_table_factory",
          cache + "prepopulate_block_cache=" + (warms ? "kFlushOnly" : "kDisable"));
      if (!type.equals("lru_cache")) {
        flags.disregard("cache_type");
      }
    }
  }

  private void set(String name, Object value) {
    options.put(name, value.toString());
  }
}
