package dev.varve.bench.engine;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Reads what RocksDB counts anyway. Its {@code Statistics} object would slow every call down. */
final class RocksDbCounters {
  private static final double BYTES_PER_GB = 1 << 30;
  private static final Pattern BLANKS = Pattern.compile("\\s+");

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

  private static double number(Map<String, String> properties, String name) {
    return Double.parseDouble(requireNonNull(properties.get(name), name));
  }

  /** Only the text has the table by priority. The one by level counts some merges as flushes. */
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
