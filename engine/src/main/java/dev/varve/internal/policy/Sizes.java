package dev.varve.internal.policy;

import dev.varve.internal.memory.Page;
import dev.varve.internal.version.Totals;
import dev.varve.options.Tuning;

/**
 * The sizes that follow from a store's budget and from its data, unless its tuning fixes them.
 *
 * @param bufferBytes the size at which a memtable is full
 * @param threads how many flushes run at once, and as many compactions of each lane
 */
public record Sizes(long budgetBytes, long bufferBytes, int threads) {
  /** Three memtables then fit the half of the budget that they may hold. */
  private static final int LEAST_BUFFERS_IN_BUDGET = 6;

  /** Beyond 2 GiB of budget the buffer grows with it, and leaves the cache nine tenths. */
  private static final int MOST_BUFFERS_IN_BUDGET = 32;

  /** An open after a crash replays up to four buffers, at some hundreds of MiB a second. */
  private static final long MAX_BUFFER_BYTES = 1L << 30;

  /**
   * A compaction needs a page for each run that it reads. Together they get this part of the
   * budget.
   */
  private static final int PAGES_PER_INPUT_PAGE = 12;

  private static final int MIN_INPUTS = 3;
  private static final int MAX_INPUTS = 40;

  /**
   * A table's size is the geometric mean of this and its keyspace's size, so the number of tables
   * and the length of a job both grow with the square root: 4,096 tables of 64 MiB for 256 GiB, and
   * 26,000 of 400 MiB for 10 TiB.
   */
  private static final double TABLE_UNIT_BYTES = 16 << 10;

  /**
   * The heap holds each table's first and last key. If keys are long, tables are made larger so
   * that those take at most this much.
   */
  private static final double BOUNDS_BYTES = 64 << 20;

  private static final long MAX_TABLE_BYTES = 4L << 30;

  public static Sizes of(long bytes, int threads, Tuning tuning) {
    long wanted =
        tuning.derivesWriteBufferBytes()
            ? Math.clamp(
                bytes / MOST_BUFFERS_IN_BUDGET, tuning.writeBufferBytes(), MAX_BUFFER_BYTES)
            : tuning.writeBufferBytes();
    return new Sizes(bytes, Math.min(wanted, bytes / LEAST_BUFFERS_IN_BUDGET), threads);
  }

  /** How many runs one plan may read. */
  public int maxInputs() {
    return Math.clamp(
        budgetBytes / Page.BYTES / PAGES_PER_INPUT_PAGE / threads, MIN_INPUTS, MAX_INPUTS);
  }

  /**
   * The target size of a keyspace's tables. It starts lower under a small budget, which suggests a
   * small machine.
   */
  public long tableBytes(Tuning tuning, Totals keyspace) {
    if (!tuning.derivesTableBytes()) {
      return tuning.tableBytes();
    }
    double boundBytes = 2.0 * keyspace.keyBytes() / Math.max(1, keyspace.entries());
    double wanted =
        Math.max(
            Math.sqrt(keyspace.totalBytes() * TABLE_UNIT_BYTES),
            keyspace.bytes() * boundBytes / BOUNDS_BYTES);
    return Math.clamp(
        (long) wanted, Math.min(tuning.tableBytes(), budgetBytes / 8), MAX_TABLE_BYTES);
  }
}
