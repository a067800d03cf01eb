package dev.varve.cli.rocksdb;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.DbPath;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.TxnDBWritePolicy;
import org.rocksdb.WALRecoveryMode;

/**
 * A RocksDB database, recovered as its application would recover it. It throws {@link
 * IllegalArgumentException} for what Varve cannot copy faithfully, and {@link
 * IllegalStateException} for damage.
 */
public final class RocksDbSource implements AutoCloseable {
  /** Takes rows in order. */
  public interface Rows {
    void accept(byte[] key, byte[] value, @Nullable Instant expiresAt);
  }

  private static final String WAY_OUT = "; --accept-log-loss copies what can be recovered";
  private static final String TRACKED_IN_LOGS = "track_and_verify_wals";
  private static final String TRACKED_IN_MANIFEST = "track_and_verify_wals_in_manifest";
  private static final Pattern TABLE = Pattern.compile("\\d+\\.(sst|blob)");
  private static final long READAHEAD_BYTES = 2 << 20;

  /** One for all families, each of which would otherwise have its own. */
  private static final long CACHE_BYTES = 8 << 20;

  /** A lookup probes every level, and costs five times as much as copying the row. */
  private static final int ROWS_PER_LOOKUP = 64;

  /** An open table holds its index in memory. */
  private static final int OPEN_TABLES = 256;

  /** The manifest gives each table the index of a path, and RocksDB does not check its bounds. */
  private static final int MAX_DB_PATHS = 4;

  private final Path folder;
  private final SourceFlags flags;
  private final Consumer<String> warnings;
  private final Mirror mirror;
  private final Natives natives = new Natives();
  private final Map<Family, ColumnFamilyHandle> families = new LinkedHashMap<>();
  private final RocksDB db;
  private final List<Family> sortedLists = new ArrayList<>();
  private @Nullable FileChannel lock;
  private boolean hasLoss;

  public RocksDbSource(Path folder, SourceFlags flags, Consumer<String> warnings)
      throws IOException {
    this.folder = folder;
    this.flags = flags;
    this.warnings = warnings;
    if (!Files.exists(folder.resolve("CURRENT"))) {
      throw new IllegalArgumentException(
          folder + " is not a RocksDB database: it has no CURRENT file");
    }
    mirror = new Mirror(folder);
    try {
      keepWritersOut();
      db = open();
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  public Set<Family> families() {
    return families.keySet();
  }

  /** Whether writes may be missing, as the user has accepted. */
  public boolean hasLoss() {
    return hasLoss;
  }

  /**
   * Passes on every row of a family. The scan is compared with lookups, which go through the
   * tables' indexes: of a sample, or of all rows where the tables have no checksums.
   */
  public void read(Family family, Rows rows) {
    ColumnFamilyHandle handle = requireNonNull(families.get(family));
    Timestamps timestamps = new Timestamps(family, flags, warnings);
    try (ReadOptions options = new ReadOptions();
        RocksIterator cursor =
            db.newIterator(
                handle, options.setTotalOrderSeek(true).setReadaheadSize(READAHEAD_BYTES))) {
      WideColumns columns = new WideColumns(cursor);
      int stride = family.isBlockBased() ? ROWS_PER_LOOKUP : 1;
      long scanned = 0;
      for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
        byte[] key = cursor.key();
        byte[] value = cursor.value();
        if (columns.areNamed()) {
          throw new RowException(
              key, "has wide columns, which Varve lacks; copy them from their application");
        }
        if (scanned++ % stride == 0 && !Arrays.equals(value, db.get(handle, key))) {
          throw new RowException(
              key, "reads one way in RocksDB's scan, and another in its lookup", true);
        }
        timestamps.pass(key, value, rows);
      }
      cursor.status();
    } catch (RocksDBException e) {
      throw failure(e);
    }
    timestamps.finish();
  }

  @Override
  public void close() throws IOException {
    try (FileChannel _ = lock;
        mirror) {
      natives.close();
    }
  }

  /** A writer's flushes and compactions would delete files from under the import. */
  private void keepWritersOut() throws IOException {
    if (Files.exists(folder.resolve("LOCK"))) {
      lock = FileChannel.open(folder.resolve("LOCK"));
      if (lock.tryLock(0, Long.MAX_VALUE, true) == null) {
        throw new IllegalStateException(
            folder + " is open in another process; stop that, or import a checkpoint");
      }
    }
  }

  private RocksDB open() throws IOException, RocksDBException {
    OptionsFile recorded = new OptionsFile(folder);
    Manifest manifest = new Manifest(folder, this::lose);
    SourceFiles files = new SourceFiles(folder, flags);
    NavigableMap<Long, Path> logs = files.logs(recorded, manifest, this::lose);
    Batches batches = new Batches(manifest, recorded, this::lose);
    for (Map.Entry<Long, Path> log : logs.entrySet()) {
      batches.read(log.getValue(), log.getKey());
    }
    leaveOutUndecided(batches);
    // Under the other policies, uncommitted rows lie in tables, and only a TransactionDB hides
    // them. A read-only open also crashes unless it checks the logs that the manifest tracks.
    boolean forgetsTrackedLogs = flags.acceptsLogLoss && recorded.isOn(TRACKED_IN_MANIFEST);
    hasLoss |= forgetsTrackedLogs; // Nothing then shows that there is none.
    boolean isReadOnly =
        batches.policy() == TxnDBWritePolicy.WRITE_COMMITTED && !forgetsTrackedLogs;

    List<Path> appended = new ArrayList<>(List.of(folder.resolve("CURRENT"), manifest.path()));
    appended.addAll(logs.values());
    mirror.link(files.tables());
    if (isReadOnly) {
      mirror.link(appended);
    } else {
      mirror.copy(appended);
    }

    RocksDB.loadLibrary();
    List<Family> found = listFamilies(recorded);
    Properties checks = new Properties();
    checks.setProperty(TRACKED_IN_MANIFEST, "" + !forgetsTrackedLogs);
    checks.setProperty(
        TRACKED_IN_LOGS,
        "" + (recorded.isOn(TRACKED_IN_LOGS) && !logs.isEmpty() && !flags.acceptsLogLoss));
    DBOptions options = databaseOptions(checks, found).setAllow2pc(batches.hasTransactions());
    List<ColumnFamilyDescriptor> descriptors = found.stream().map(Family::descriptor).toList();
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    RocksDB opened =
        natives.keep(
            isReadOnly
                ? RocksDB.openReadOnly(options, mirror.path(), descriptors, handles)
                : TransactionDB.open(
                    options,
                    natives.keep(new TransactionDBOptions()).setWritePolicy(batches.policy()),
                    mirror.path(),
                    descriptors,
                    handles));
    for (int i = 0; i < handles.size(); i++) {
      families.put(found.get(i), natives.keep(handles.get(i)));
    }
    return opened;
  }

  private void leaveOutUndecided(Batches batches) {
    for (String name : batches.undecided()) {
      if (batches.policy() == TxnDBWritePolicy.WRITE_UNPREPARED) {
        // RocksDB's own recovery can show the rows of such a transaction.
        throw new IllegalArgumentException(
            "the transaction '%s' wrote rows under WRITE_UNPREPARED and never ended; open %s with its application, and end it there"
                .formatted(name, folder));
      }
      warnings.accept(
          "left out the transaction '" + name + "', which was prepared but not committed");
    }
  }

  private List<Family> listFamilies(OptionsFile recorded) throws RocksDBException {
    Cache cache = natives.keep(new LRUCache(CACHE_BYTES));
    List<Family> found = new ArrayList<>();
    for (byte[] name : RocksDB.listColumnFamilies(natives.keep(new Options()), mirror.path())) {
      Family family = new Family(name, recorded, flags, cache, natives);
      if (!family.isRecorded()) {
        warnings.accept(family + " is in no OPTIONS file, so its keyspace gets no merger");
      }
      if (family.usesSortList()) {
        sortedLists.add(family);
      }
      found.add(family);
    }
    if (found.isEmpty()) {
      throw new IllegalStateException("RocksDB cannot read the manifest of " + folder);
    }
    return found;
  }

  private DBOptions databaseOptions(Properties checks, List<Family> found) {
    return natives
        .keep(DBOptions.getDBOptionsFromProps(checks))
        .setDbPaths(Collections.nCopies(MAX_DB_PATHS, new DbPath(Path.of(mirror.path()), 0)))
        .setMaxOpenFiles(OPEN_TABLES)
        .setAllowMmapReads(!found.stream().allMatch(Family::isBlockBased))
        .setWalRecoveryMode(
            hasLoss
                ? WALRecoveryMode.PointInTimeRecovery
                : WALRecoveryMode.TolerateCorruptedTailRecords);
  }

  private void lose(String cause) {
    if (!flags.acceptsLogLoss) {
      throw new IllegalStateException(cause + WAY_OUT);
    }
    hasLoss = true;
    warnings.accept(cause);
  }

  /** RocksDB tells these causes apart only in words. */
  private RuntimeException failure(RocksDBException cause) {
    String said = String.valueOf(cause.getMessage()).replace(mirror.path(), "");
    String message =
        "RocksDB cannot read "
            + folder
            + ": "
            + mirror.translate(String.valueOf(cause.getMessage()));
    if (said.contains("comparator")) {
      return new IllegalArgumentException(message, cause);
    } else if (said.contains("merge_operator") && !sortedLists.isEmpty()) {
      return new IllegalArgumentException(
          "%s has merge operands, and its %s uses sortlist, which reads past the end of an operand and can invent numbers; put each list whole from its application"
              .formatted(folder, sortedLists.getFirst()),
          cause);
    } else if (said.contains("merge_operator")) {
      return new IllegalArgumentException(
          folder + " has merge operands, but no OPTIONS file names their operator", cause);
    } else if (said.contains("blob index") || said.contains("blob file number")) {
      return new IllegalArgumentException(
          message + "; a database of the old, stacked BlobDB must be copied from its application",
          cause);
    }
    Matcher table = TABLE.matcher(said);
    if (said.contains("No such file") && table.find()) {
      message =
          "%s is missing from %s; if it lies in a folder of db_paths or cf_paths, name that with --db-path"
              .formatted(table.group(), folder);
    } else if (said.contains("WAL") && !flags.acceptsLogLoss) {
      message += WAY_OUT;
    }
    return new IllegalStateException(message, cause);
  }
}
