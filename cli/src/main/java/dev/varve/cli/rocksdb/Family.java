package dev.varve.cli.rocksdb;

import static dev.varve.cli.rocksdb.OptionsFile.idOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.spi.Merger;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;

/**
 * A column family, with the options under which it reads as it did for its application. It takes
 * only those that decide what is read. The others name that machine's memory, devices and plug-ins.
 */
public final class Family {
  private static final String BYTEWISE = "leveldb.BytewiseComparator";
  private static final String BLOCK_BASED = "BlockBasedTable";

  /** For a family that does not record its own. Levels that are left empty cost nothing. */
  private static final String PLENTY_OF_LEVELS = "64";

  private final String name;
  private final Map<String, String> settings;
  private final ColumnFamilyOptions options;
  private final @Nullable Merger merger;
  private final boolean wasInATtlDb;

  /** Throws {@link IllegalArgumentException} for one that Varve cannot copy faithfully. */
  Family(byte[] name, OptionsFile recorded, SourceFlags flags, Cache cache, Natives natives) {
    this.name = new String(name, UTF_8);
    if (name.length == 0 || !Arrays.equals(this.name.getBytes(UTF_8), name)) {
      throw new IllegalArgumentException(
          "the " + this + " cannot be a keyspace, whose name is UTF-8 and not empty");
    }
    settings = recorded.ofFamily(this.name);
    wasInATtlDb = recorded.namedATtlFilter();
    String comparator = idOf(settings.getOrDefault("comparator", BYTEWISE));
    if (!comparator.equals(BYTEWISE)) {
      throw new IllegalArgumentException(
          "%s uses the comparator %s, but Varve sorts only as unsigned bytes"
              .formatted(this, comparator));
    }
    options = natives.keep(forTables(recorded.ofTables(this.name), cache));
    String operator = settings.get("merge_operator");
    merger =
        operator == null
            ? null
            : new MergeOperators(recorded, flags, natives).install(operator, options, toString());
  }

  public String name() {
    return name;
  }

  /** The one that does what the family's merge operator did. */
  public Optional<Merger> merger() {
    return Optional.ofNullable(merger);
  }

  ColumnFamilyDescriptor descriptor() {
    return new ColumnFamilyDescriptor(name.getBytes(UTF_8), options);
  }

  boolean wasInATtlDb() {
    return wasInATtlDb;
  }

  boolean usesSortList() {
    return idOf(settings.getOrDefault("merge_operator", "")).equals(MergeOperators.SORT_LIST);
  }

  boolean isRecorded() {
    return !settings.isEmpty();
  }

  /** RocksDB uses the factory only if there is no filter. */
  Optional<String> compactionFilter() {
    return Optional.ofNullable(
        settings.getOrDefault("compaction_filter", settings.get("compaction_filter_factory")));
  }

  boolean isBlockBased() {
    return tableFormat().equals(BLOCK_BASED);
  }

  @Override
  public String toString() {
    return "column family '" + name + "'";
  }

  private String tableFormat() {
    return idOf(settings.getOrDefault("table_factory", BLOCK_BASED));
  }

  /** A block-based table describes itself. The others are read by the options that wrote them. */
  private ColumnFamilyOptions forTables(Map<String, String> ofTables, Cache cache) {
    Properties properties = new Properties();
    properties.setProperty("num_levels", settings.getOrDefault("num_levels", PLENTY_OF_LEVELS));
    properties.setProperty("disable_auto_compactions", "true");
    String prefixes = settings.getOrDefault("prefix_extractor", "nullptr");
    if (!isBlockBased()) {
      StringJoiner factory = new StringJoiner(";", "{", "}").add("id=" + tableFormat());
      ofTables.forEach((option, value) -> factory.add(option + "=" + value));
      properties.setProperty("table_factory", factory.toString());
      properties.setProperty("prefix_extractor", prefixes);
    }
    ColumnFamilyOptions made = ColumnFamilyOptions.getColumnFamilyOptionsFromProps(properties);
    if (made == null || !made.tableFactoryName().equals(tableFormat())) {
      throw new IllegalArgumentException(
          "%s uses the table format %s with the prefix extractor %s, which is unknown here; copy it from its application"
              .formatted(this, tableFormat(), prefixes));
    }
    return isBlockBased()
        ? made.setTableFormatConfig(new BlockBasedTableConfig().setBlockCache(cache))
        : made;
  }
}
