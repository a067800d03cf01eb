package dev.varve.bench.engine;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Reads what RocksDB counts anyway. Its {@code Statistics} object would slow every call down. */
final class RocksDbCounters {
  private static final double BYTES_PER_GB = 1 << 30;
  private static final Pattern BLANKS = Pattern.compile("\\s+");
  private static final Pattern FLUSHED_GB = Pattern.compile("Flush\\(GB\\): cumulative ([\\d.]+)");

  /** Flushes run at the high priority, and compactions at these. */
  private static final Set<String> COMPACTION_PRIORITIES = Set.of("Low", "Bottom", "User");

  private RocksDbCounters() {}

  static Counts read(RocksDB db) throws RocksDBException {
    Map<String, String> levels = db.getMapProperty("rocksdb.cfstats");
    double writtenGb =
        number(levels, "compaction.Sum.WriteGB") + number(levels, "compaction.Sum.WblobGB");
    double stallMicros = number(db.getMapProperty("rocksdb.dbstats"), "db.user_write_stall_micros");
    return Counts.NONE
        .with(Counter.TABLE_WRITE_BYTES, writtenGb * BYTES_PER_GB)
        .with(Counter.STALL_SECONDS, stallMicros / 1e6)
        .with(
            Counter.COMPACTION_SECONDS,
            compactionSeconds(db.getProperty("rocksdb.cfstats-no-file-histogram")));
  }

  static LsmEngine.Activity activity(RocksDB db) throws RocksDBException {
    Map<String, String> levels = db.getMapProperty("rocksdb.cfstats");
    Map<String, String> stalls = db.getMapProperty("rocksdb.cf-write-stall-stats");
    double blobGbRead = number(levels, "compaction.Sum.RblobGB");
    Matcher flushed = FLUSHED_GB.matcher(db.getProperty("rocksdb.cfstats-no-file-histogram"));
    return new LsmEngine.Activity(
        number(db.getMapProperty("rocksdb.dbstats"), "db.user_bytes_written"),
        flushed.find() ? Double.parseDouble(flushed.group(1)) * BYTES_PER_GB : Double.NaN,
        (number(levels, "compaction.Sum.ReadGB") - blobGbRead) * BYTES_PER_GB,
        blobGbRead * BYTES_PER_GB,
        number(levels, "compaction.Sum.WblobGB") * BYTES_PER_GB,
        (long) (number(stalls, "total-delays") + number(stalls, "total-stops")),
        db.getLongProperty("rocksdb.cur-size-all-mem-tables"));
  }

  private static double number(Map<String, String> properties, String name) {
    return Double.parseDouble(requireNonNull(properties.get(name), name));
  }

  /**
   * Parses compaction time from the table by priority, which RocksDB offers only as text. Its table
   * by level counts some merges as flushes.
   */
  private static double compactionSeconds(String text) {
    List<List<String>> rows =
        text.lines().map(line -> BLANKS.splitAsStream(line.strip()).toList().reversed()).toList();
    // Counted from the right, because a size takes two words.
    int column =
        rows.stream()
            .filter(row -> row.contains("Priority"))
            .findFirst()
            .orElseThrow()
            .indexOf("Comp(sec)");
    return rows.stream()
        .filter(row -> row.size() > column && COMPACTION_PRIORITIES.contains(row.getLast()))
        .mapToDouble(row -> Double.parseDouble(row.get(column)))
        .sum();
  }
}
