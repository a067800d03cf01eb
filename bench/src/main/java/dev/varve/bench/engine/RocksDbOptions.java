package dev.varve.bench.engine;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Filter;
import org.rocksdb.HyperClockCache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RateLimiter;
import org.rocksdb.Statistics;
import org.rocksdb.WriteBufferManager;

/**
 * Turns {@link RocksDbTuning} into the native objects of whichever version is on the class path.
 * RocksDB parses most options itself. Those of tables go through the binding's setters, since text
 * cannot name the clock cache.
 */
final class RocksDbOptions implements AutoCloseable {
  private static final int AUTOMATIC_SHARDS = -1;

  /** The setters whose names in the binding differ from those of their options. */
  private static final Map<String, String> SETTERS =
      Map.of("index_block_search_type", "index_search_type", "checksum", "checksum_type");

  /**
   * Setting this option as text reaches table options that have no setter, but gives the tables a
   * cache of their own.
   */
  private static final String TABLES = "block_based_table_factory";

  /** What RocksDB takes as objects, under db_bench's names. */
  private static final List<String> OBJECTS =
      List.of("statistics", "row_cache_size", "rate_limiter_bytes_per_sec");

  private final List<AbstractNativeReference> natives = new ArrayList<>();
  private final ConfigOptions strict = own(new ConfigOptions().setIgnoreUnknownOptions(false));
  private final Map<String, String> refused = new LinkedHashMap<>();
  private final long emptyCacheBytes;
  private final Cache cache;
  private final Options options;

  RocksDbOptions(EngineSettings settings, boolean cachesRows) {
    BlockBasedTableConfig tables = new BlockBasedTableConfig();
    Properties ofStore = new Properties();
    Properties ofFamily = new Properties();
    Map<String, String> wanted = RocksDbTuning.of(settings);
    String ownTables = wanted.remove(TABLES);
    StringBuilder tablesAsText = new StringBuilder();
    wanted.forEach((name, value) -> {
      if (setOn(tables, name, value)) {
        tablesAsText.append(name).append('=').append(value).append(';');
      } else if (!OBJECTS.contains(name)) {
        // One at a time, since RocksDB does not say which option it refuses.
        Properties one = new Properties();
        one.setProperty(name, value);
        if (parseForStore(one) != null) {
          ofStore.putAll(one);
        } else if (parseForFamily(one) != null) {
          ofFamily.putAll(one);
        } else {
          refused.put(name, value);
        }
      }
    });
    if (ownTables != null) {
      ofFamily.setProperty(TABLES, "{" + tablesAsText + ownTables + "}");
      if (parseForFamily(ofFamily) == null) {
        throw refusal(TABLES, tablesAsText + ownTables);
      }
    }
    options =
        own(
            new Options(
                requireNonNull(parseForStore(ofStore)), requireNonNull(parseForFamily(ofFamily))));
    OBJECTS.forEach(name -> attach(name, wanted.getOrDefault(name, "0")));

    // As in Varve, the cache has whatever the memtables leave of the memory.
    long memory = settings.memoryBytes();
    cache =
        own(
            settings.has(Tweak.STOCK_READS)
                ? new LRUCache(memory)
                : new HyperClockCache(
                    memory,
                    tables.blockSize(),
                    AUTOMATIC_SHARDS,
                    /* strictCapacityLimit= */ false));
    emptyCacheBytes = cache.getUsage();
    if (ownTables == null) {
      // A size of 0 charges the cache, and leaves it to the write buffers when to flush.
      options.setWriteBufferManager(
          own(new WriteBufferManager(options.dbWriteBufferSize(), cache)));
      options.setTableFormatConfig(tables.setBlockCache(cache));
    }
    if (cachesRows) {
      // The clock cache takes only keys of 16 bytes.
      options.setRowCache(own(new LRUCache(settings.cacheBytes())));
    }
  }

  Options options() {
    return options;
  }

  /** The cache's usage, which includes blocks and the charge for memtables. */
  long cacheBytes() {
    return cache.getUsage() - emptyCacheBytes;
  }

  /**
   * Reads back the OPTIONS file that RocksDB wrote when it opened the store. That is the only way
   * to tell a bad value, for which this throws, from an option that this version lacks.
   */
  StoreSetUp describe(Path directory) {
    Map<String, String> values = new TreeMap<>();
    Set<String> ofTables = new HashSet<>();
    try (Stream<Path> files = Files.list(directory)) {
      Path newest =
          files
              .filter(file -> String.valueOf(file.getFileName()).matches("OPTIONS-\\d+"))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      String section = "";
      for (String line : Files.readAllLines(newest)) {
        String[] parts = line.strip().split("=", 2);
        section = line.startsWith("[") ? line : section;
        if (parts.length == 2
            && !line.startsWith("#")
            && values.putIfAbsent(parts[0], parts[1]) == null
            && section.startsWith("[TableOptions")) {
          ofTables.add(parts[0]);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    refused.forEach((name, value) -> {
      if (values.containsKey(name) && !ofTables.contains(name)) {
        throw refusal(name, value);
      }
    });
    String style = options.compactionStyle().name().toLowerCase(Locale.ROOT);
    return new StoreSetUp(
        (style.equals("level") ? "leveled" : style)
            + (options.enableBlobFiles() ? " with blob files" : ""),
        Integer.parseInt(requireNonNull(values.get("max_background_compactions"))),
        values,
        List.copyOf(refused.keySet()));
  }

  @Override
  public void close() {
    natives.reversed().forEach(AbstractNativeReference::close);
  }

  private void attach(String name, String value) {
    try {
      if (name.equals("statistics")) {
        if (VarveOption.isTrue(value)) {
          options.setStatistics(own(new Statistics()));
        }
      } else if (name.equals("row_cache_size") && Long.parseLong(value) > 0) {
        options.setRowCache(own(new LRUCache(Long.parseLong(value))));
      } else if (Long.parseLong(value) > 0) {
        options.setRateLimiter(own(new RateLimiter(Long.parseLong(value))));
      }
    } catch (IllegalArgumentException e) {
      throw refusal(name, value);
    }
  }

  private @Nullable DBOptions parseForStore(Properties text) {
    DBOptions parsed = DBOptions.getDBOptionsFromProps(strict, text);
    return parsed == null ? null : own(parsed);
  }

  private @Nullable ColumnFamilyOptions parseForFamily(Properties text) {
    ColumnFamilyOptions parsed = ColumnFamilyOptions.getColumnFamilyOptionsFromProps(strict, text);
    return parsed == null ? null : own(parsed);
  }

  /** Returns false if tables have no such option, as far as the binding knows. */
  private boolean setOn(BlockBasedTableConfig tables, String name, String value) {
    String setter = "set" + SETTERS.getOrDefault(name, name).replace("_", "");
    for (Method method : BlockBasedTableConfig.class.getMethods()) {
      if (method.getName().equalsIgnoreCase(setter) && method.getParameterCount() == 1) {
        try {
          method.invoke(tables, convert(value, method.getParameterTypes()[0]));
          return true;
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
          throw refusal(name, value);
        }
      }
    }
    return false;
  }

  private @Nullable Object convert(String value, Class<?> type)
      throws ReflectiveOperationException {
    if (type == Filter.class) {
      return value.equals("nullptr")
          ? null
          : own(
              new BloomFilter(
                  Double.parseDouble(value.replaceFirst("bloomfilter:([\\d.]+)(:false)?", "$1"))));
    }
    return switch (type.getName()) {
      case "boolean" -> VarveOption.isTrue(value);
      case "int" -> Integer.valueOf(value);
      case "long" -> Long.valueOf(value);
      case "double" -> Double.valueOf(value);
      default -> type.getField(value).get(null);
    };
  }

  private static BenchException refusal(String name, String value) {
    return new BenchException("the option " + name + " cannot be '" + value + "'");
  }

  <T extends AbstractNativeReference> T own(T object) {
    natives.add(object);
    return object;
  }
}
