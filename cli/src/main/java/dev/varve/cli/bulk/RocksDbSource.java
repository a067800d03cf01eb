package dev.varve.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.WALRecoveryMode;

/**
 * A RocksDB database that is open read-only, with its merge operands folded as it would fold them.
 */
public final class RocksDbSource implements AutoCloseable {
  private static final String BYTEWISE = "leveldb.BytewiseComparator";
  private static final long READAHEAD_BYTES = 2 << 20;

  /** One with an equals sign is recorded in braces, and a semicolon as it is. */
  private static final Pattern DELIMITER =
      Pattern.compile("delimiter=(?:\\{(.*=.*)}|(.*?));(?:id=\\w+;)?}$", Pattern.DOTALL);

  /** Those that RocksDB can make from their names alone. */
  private static final Set<String> MERGE_OPERATORS =
      Set.of("BytesXOR", "MaxOperator", "MergeSortOperator", "PutOperator", "UInt64AddOperator");

  private final Path folder;
  private final RocksDbOptionsFile recorded;
  private final ArrayDeque<AbstractNativeReference> natives = new ArrayDeque<>();
  private final Map<String, ColumnFamilyHandle> families = new LinkedHashMap<>();
  private final RocksDB db;

  /** Throws {@link IllegalArgumentException} for a database that Varve cannot copy faithfully. */
  public RocksDbSource(Path folder, Consumer<String> warnings) throws IOException {
    this.folder = folder;
    if (!Files.exists(folder.resolve("CURRENT"))) {
      throw new IllegalArgumentException(
          folder + " is not a RocksDB database: it has no CURRENT file");
    }
    recorded = new RocksDbOptionsFile(folder);
    RocksDB.loadLibrary();
    try {
      db = open(warnings);
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public Set<String> columnFamilies() {
    return families.keySet();
  }

  /** Passes on every row of a column family, in order. */
  public void read(String family, BiConsumer<byte[], byte[]> rows) {
    try (ReadOptions options = new ReadOptions();
        RocksIterator cursor =
            db.newIterator(
                requireNonNull(families.get(family)),
                options
                    .setTotalOrderSeek(true)
                    .setFillCache(false)
                    .setReadaheadSize(READAHEAD_BYTES))) {
      for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
        rows.accept(cursor.key(), cursor.value());
      }
      cursor.status();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    while (!natives.isEmpty()) {
      natives.pop().close();
    }
  }

  private RocksDB open(Consumer<String> warnings) throws RocksDBException {
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    for (byte[] name : RocksDB.listColumnFamilies(keep(new Options()), folder.toString())) {
      descriptors.add(new ColumnFamilyDescriptor(name, optionsOf(nameOf(name), warnings)));
    }
    if (descriptors.isEmpty()) {
      throw new IllegalStateException("RocksDB cannot read the manifest of " + folder);
    }
    // By default RocksDB ends a damaged log at the damage, without a word.
    DBOptions options =
        keep(new DBOptions()).setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords);
    recorded.ofDatabase("wal_dir").ifPresent(logs -> findLogs(Path.of(logs), options, warnings));
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    RocksDB opened = keep(RocksDB.openReadOnly(options, folder.toString(), descriptors, handles));
    for (int i = 0; i < handles.size(); i++) {
      families.put(nameOf(descriptors.get(i).getName()), keep(handles.get(i)));
    }
    return opened;
  }

  /** A copy or a checkpoint still names the original's folder for its logs. */
  private void findLogs(Path named, DBOptions options, Consumer<String> warnings) {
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
          "found no logs in "
              + folder
              + " or "
              + named
              + "; writes that were not flushed are missing");
    }
  }

  private static boolean holdsLogs(Path place) {
    String[] logs = place.toFile().list((_, name) -> name.matches("\\d+\\.log"));
    return logs != null && logs.length > 0;
  }

  private ColumnFamilyOptions optionsOf(String family, Consumer<String> warnings) {
    String subject = "column family '" + family + "' ";
    String comparator =
        recorded.ofFamily(family, "comparator").map(RocksDbOptionsFile::idOf).orElse(BYTEWISE);
    if (!comparator.equals(BYTEWISE)) {
      throw new IllegalArgumentException(
          subject
              + "uses the comparator "
              + comparator
              + ", but Varve sorts only as unsigned bytes");
    }
    Stream.of("compaction_filter", "compaction_filter_factory")
        .flatMap(option -> recorded.ofFamily(family, option).stream())
        .forEach(filter ->
            warnings.accept(
                subject
                    + "has the compaction filter "
                    + RocksDbOptionsFile.idOf(filter)
                    + "; its rows are copied as they are stored"));
    String merger = recorded.ofFamily(family, "merge_operator").orElse(null);
    if (merger == null) {
      return keep(new ColumnFamilyOptions());
    }
    String name = RocksDbOptionsFile.idOf(merger);
    if (name.matches("StringAppend(TEST)?Operator")) {
      // RocksDB's parser would trim a delimiter of white space to nothing.
      Matcher delimiter = DELIMITER.matcher(merger);
      String text = ",";
      if (delimiter.find()) {
        text = requireNonNullElse(delimiter.group(1), delimiter.group(2));
      } else if (recorded
          .ofDatabase("rocksdb_version")
          .orElse("")
          .matches("([7-9]|\\d\\d+)\\..*")) {
        text = ""; // These versions record every delimiter but the empty one.
      } else {
        warnings.accept(
            subject + "does not record the delimiter of " + name + "; a comma is assumed");
      }
      return keep(new ColumnFamilyOptions()).setMergeOperator(keep(new StringAppendOperator(text)));
    }
    Properties properties = new Properties();
    properties.setProperty("merge_operator", name);
    ColumnFamilyOptions options =
        MERGE_OPERATORS.contains(name)
            ? ColumnFamilyOptions.getColumnFamilyOptionsFromProps(properties)
            : null;
    if (options == null) {
      throw new IllegalArgumentException(
          subject
              + "uses the merge operator "
              + name
              + ", which is unknown here;"
              + " copy it from the application that has that operator");
    }
    return keep(options);
  }

  private static String nameOf(byte[] family) {
    String name = new String(family, UTF_8);
    if (name.isEmpty() || !Arrays.equals(name.getBytes(UTF_8), family)) {
      throw new IllegalArgumentException(
          "the column family '"
              + name
              + "' cannot be a keyspace, whose name is UTF-8 and not empty");
    }
    return name;
  }

  private <T extends AbstractNativeReference> T keep(T object) {
    natives.push(object);
    return object;
  }

  /** RocksDB itself refuses a comparator that only its manifest names. */
  private RuntimeException failure(RocksDBException cause) {
    String message = "RocksDB cannot read " + folder + ": " + cause.getMessage();
    return message.contains("comparator")
        ? new IllegalArgumentException(message, cause)
        : new IllegalStateException(message, cause);
  }
}
