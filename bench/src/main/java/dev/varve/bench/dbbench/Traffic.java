package dev.varve.bench.dbbench;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;

/**
 * What the flags say about requests. Counts are for each thread.
 *
 * @param rows the keys are numbered below this
 * @param mixed the count for benchmarks that both read and write
 * @param seconds how long random requests go on instead of their count; 0 to count
 * @param writerBytesPerSecond the pace of a background writer; 0 for flat out
 * @param hasTransactions without them, counters are read and then written in a batch
 */
record Traffic(
    long rows,
    int keyBytes,
    int valueBytes,
    double compressionRatio,
    int threads,
    long reads,
    long writes,
    long deletes,
    long mixed,
    long mergedRows,
    int batchSize,
    int seekNexts,
    Client.Direction seekDirection,
    int readPercent,
    long seconds,
    long writerBytesPerSecond,
    int counterSets,
    boolean hasTransactions) {

  static Traffic of(Flags flags) {
    long rows = flags.integer("num", 1_000_000, 1, Long.MAX_VALUE);
    double ratio = flags.decimal("compression_ratio", 0.5);
    if (ratio < 0) {
      throw new BenchException("--compression_ratio must not be negative");
    }
    long mixed = Math.max(flags.integer("reads", -1), flags.integer("writes", -1));
    return new Traffic(
        rows,
        (int) flags.integer("key_size", 16, Long.BYTES, (64 << 10) - 1),
        (int) flags.integer("value_size", 100, 0, 256 << 20),
        ratio,
        (int) flags.integer("threads", 1, 1, 4096),
        count(flags, "reads", rows),
        count(flags, "writes", rows),
        count(flags, "deletes", rows),
        mixed > 0 ? mixed : rows,
        count(flags, "merge_keys", rows),
        (int) flags.integer("batch_size", 1, 1, 1 << 20),
        (int) flags.integer("seek_nexts", 0, 0, Integer.MAX_VALUE),
        flags.isOn("reverse_iterator", false) ? Client.Direction.REVERSE : Client.Direction.FORWARD,
        (int) flags.integer("readwritepercent", 90, 0, 100),
        flags.integer("duration", 0, 0, Integer.MAX_VALUE),
        flags.integer("benchmark_write_rate_limit", 0, 0, Long.MAX_VALUE),
        (int) flags.integer("transaction_sets", 2, 1, 9999),
        flags.isOn("transaction_db", false) || flags.isOn("optimistic_transaction_db", false));
  }

  double writerPutsPerSecond() {
    return writerBytesPerSecond == 0
        ? Double.POSITIVE_INFINITY
        : (double) writerBytesPerSecond / (keyBytes + valueBytes);
  }

  private static long count(Flags flags, String name, long rows) {
    long count = flags.integer(name, -1);
    return count > 0 ? count : rows;
  }
}
