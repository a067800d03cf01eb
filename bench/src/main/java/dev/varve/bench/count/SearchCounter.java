package dev.varve.bench.count;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the rewritten engine calls. It counts for one thread, so background work is left out. */
public final class SearchCounter {
  /** What a {@link Site} adds to. */
  enum Event {
    KEY_COMPARISON,
    HEAD_COMPARISON,
    TABLE_PROBE,
    MEMTABLE_PROBE
  }

  private static final long[] TOTALS = new long[Event.values().length];
  private static volatile @Nullable Thread countedThread;

  private SearchCounter() {}

  /**
   * Runs reads on this thread, and returns what they did.
   *
   * @throws IllegalStateException unless a {@link CountingLoader} loaded them, as all counts would
   *     be zero
   */
  public static synchronized SearchCounts during(Runnable reads) {
    if (!(reads.getClass().getClassLoader() instanceof CountingLoader)) {
      throw new IllegalStateException("Only code that a CountingLoader runs can be counted");
    }
    Arrays.fill(TOTALS, 0);
    countedThread = Thread.currentThread();
    try {
      reads.run();
    } finally {
      countedThread = null;
    }
    return new SearchCounts(
        total(Event.KEY_COMPARISON) + total(Event.HEAD_COMPARISON),
        total(Event.HEAD_COMPARISON),
        total(Event.TABLE_PROBE),
        total(Event.MEMTABLE_PROBE));
  }

  /** Only for the code that {@link Site} inserts, which passes the ordinal of an event. */
  public static void note(int event) {
    if (Thread.currentThread().equals(countedThread)) {
      TOTALS[event]++;
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private static long total(Event event) {
    return TOTALS[event.ordinal()];
  }
}
