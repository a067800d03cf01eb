package dev.varve.internal.stats;

import static java.util.Objects.requireNonNull;

import dev.varve.observe.Latency;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Counts times in nanoseconds, in eight buckets for each power of two. Thread-safe. */
public final class Histogram implements Latency {
  private static final int BITS = 3;

  /** Longer times, from about 18 minutes on, share the last bucket. */
  private static final long MAX_NANOS = (1L << 40) - 1;

  private static final int BUCKETS = (40 - BITS + 1) << BITS;

  /** The buckets, and after them the sum. */
  private final AtomicLongArray cells = new AtomicLongArray(BUCKETS + 1);

  /** Counts a time that stands for so many calls. */
  public void add(long nanos, int calls) {
    long time = Math.clamp(nanos, 0, MAX_NANOS);
    int shift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(time) - BITS);
    cells.addAndGet((shift << BITS) + (int) (time >>> shift), calls);
    cells.addAndGet(BUCKETS, time * calls);
  }

  /** Adds another's counts, or with -1 takes them away. */
  void addAll(Histogram other, int sign) {
    for (int cell = 0; cell <= BUCKETS; cell++) {
      cells.setPlain(cell, Math.max(0, cells.getPlain(cell) + sign * other.cells.get(cell)));
    }
  }

  @Override
  public long count() {
    return IntStream.range(0, BUCKETS).mapToLong(cells::get).sum();
  }

  @Override
  public Duration total() {
    return Duration.ofNanos(cells.get(BUCKETS));
  }

  @Override
  public Duration percentile(double percent) {
    if (!(percent >= 0 && percent <= 100)) {
      throw new IllegalArgumentException("A percentile must be from 0 to 100, not " + percent);
    }
    long rank = Math.max(1, (long) Math.ceil(count() * percent / 100));
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      rank -= cells.get(bucket);
      if (rank <= 0) {
        int shift = Math.max(0, (bucket >>> BITS) - 1);
        long least = (long) (bucket - (shift << BITS)) << shift;
        return Duration.ofNanos(least + ((1L << shift) >>> 1));
      }
    }
    return Duration.ZERO;
  }

  @Override
  public Latency since(Latency earlier) {
    Histogram rest = new Histogram();
    rest.addAll(this, 1);
    rest.addAll((Histogram) requireNonNull(earlier, "earlier"), -1);
    return rest;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%,d calls, median %,.1f us, p99 %,.1f us, longest %,.1f us",
        count(),
        micros(50),
        micros(99),
        micros(100));
  }

  private double micros(double percent) {
    return (double) percentile(percent).toNanos() / 1000;
  }
}
