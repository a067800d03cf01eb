package dev.varve.cli.bulk;

import static dev.varve.cli.bulk.RocksDbOptionsFile.idOf;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.WALRecoveryMode;

/** The options under which a RocksDB database reads as it did for its application. */
final class RocksDbOptions {
  private static final String BYTEWISE = "leveldb.BytewiseComparator";

  /** One with an equals sign is recorded in braces, and a semicolon as it is. */
  private static final Pattern DELIMITER =
      Pattern.compile("delimiter=(?:\\{(.*=.*)}|(.*?));(?:id=\\w+;)?}$", Pattern.DOTALL);

  /** These record every delimiter but the empty one. */
  private static final Pattern VERSIONS_WITH_DELIMITER = Pattern.compile("([7-9]|\\d\\d+)\\..*");

  /** Those that RocksDB can make from their names alone. */
  private static final Set<String> MERGE_OPERATORS =
      Set.of("BytesXOR", "MaxOperator", "MergeSortOperator", "PutOperator", "UInt64AddOperator");

  private final Path folder;
  private final RocksDbOptionsFile recorded;
  private final Natives natives;
  private final Consumer<String> warnings;

  RocksDbOptions(Path folder, Natives natives, Consumer<String> warnings) throws IOException {
    this.folder = folder;
    this.recorded = new RocksDbOptionsFile(folder);
    this.natives = natives;
    this.warnings = warnings;
  }

  DBOptions ofDatabase() {
    DBOptions options = natives.keep(new DBOptions());
    // By default RocksDB ends a damaged log at the damage, without a word.
    options.setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords);
    recorded.ofDatabase("wal_dir").ifPresent(logs -> findLogs(Path.of(logs), options));
    return options;
  }

  /** Throws {@link IllegalArgumentException} for a family that Varve cannot copy faithfully. */
  ColumnFamilyOptions ofFamily(String family) {
    String subject = "column family '" + family + "'";
    String comparator = idOf(recorded.ofFamily(family, "comparator").orElse(BYTEWISE));
    if (!comparator.equals(BYTEWISE)) {
      throw new IllegalArgumentException(
          "%s uses the comparator %s, but Varve sorts only as unsigned bytes"
              .formatted(subject, comparator));
    }
    for (String option : List.of("compaction_filter", "compaction_filter_factory")) {
      recorded
          .ofFamily(family, option)
          .ifPresent(filter ->
              warnings.accept(
                  "%s has the compaction filter %s; its rows are copied as they are stored"
                      .formatted(subject, idOf(filter))));
    }
    String merger = recorded.ofFamily(family, "merge_operator").orElse(null);
    return natives.keep(merger == null ? new ColumnFamilyOptions() : merging(merger, subject));
  }

  private ColumnFamilyOptions merging(String merger, String subject) {
    String name = idOf(merger);
    if (name.matches("StringAppend(TEST)?Operator")) {
      return new ColumnFamilyOptions()
          .setMergeOperator(natives.keep(new StringAppendOperator(delimiterOf(merger, subject))));
    }
    Properties properties = new Properties();
    properties.setProperty("merge_operator", name);
    ColumnFamilyOptions options =
        MERGE_OPERATORS.contains(name)
            ? ColumnFamilyOptions.getColumnFamilyOptionsFromProps(properties)
            : null;
    if (options == null) {
      throw new IllegalArgumentException(
          "%s uses the merge operator %s, which is unknown here; copy it from the application that has that operator"
              .formatted(subject, name));
    }
    return options;
  }

  /** RocksDB's parser would trim a delimiter of white space to nothing. */
  private String delimiterOf(String merger, String subject) {
    Matcher delimiter = DELIMITER.matcher(merger);
    if (delimiter.find()) {
      return requireNonNullElse(delimiter.group(1), delimiter.group(2));
    }
    String version = recorded.ofDatabase("rocksdb_version").orElse("");
    if (VERSIONS_WITH_DELIMITER.matcher(version).matches()) {
      return "";
    }
    warnings.accept(
        subject + " does not record the delimiter of " + idOf(merger) + "; a comma is assumed");
    return ",";
  }

  /** A copy or a checkpoint still names the original's folder for its logs. */
  private void findLogs(Path named, DBOptions options) {
    boolean isApart = holdsLogs(named) && !Files.exists(named.resolve("CURRENT"));
    if (holdsLogs(folder)) {
      if (isApart) {
        warnings.accept(
            "reading the logs in " + folder + ", and not those in " + named + " that it names");
      }
    } else if (isApart) {
      warnings.accept(
          "reading the logs in " + named + ", which are wrong for an older copy of the database");
      options.setWalDir(named.toString());
    } else {
      warnings.accept(
          "found no logs in %s or %s; writes that were not flushed are missing"
              .formatted(folder, named));
    }
  }

  private static boolean holdsLogs(Path place) {
    String[] logs = place.toFile().list((_, name) -> name.matches("\\d+\\.log"));
    return logs != null && logs.length > 0;
  }
}
