package dev.varve.bench.worker;

import com.sun.management.ThreadMXBean;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.meter.Libc;
import dev.varve.bench.workload.Workload.Operation;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Drives one thread's requests, and counts and times them. */
public final class Tally {
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** Waking from a sleep can take this long, so the end of each wait is spent spinning. */
  private static final long SPIN_NANOS = 20_000;

  /** A store that cannot keep to a schedule is stopped after so many times its length. */
  private static final int MAX_OVERRUN = 4;

  private static final long MIN_PACED_NANOS = 250_000_000;

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final Histogram latencies = Latencies.newHistogram();
  private final Histogram pacerLags = Latencies.newHistogram();
  private final long intervalNanos;
  private final List<Long> intervalOperations = new ArrayList<>();
  private long intervalEnd;
  private long operations;
  private long operationsBeforeInterval;
  private long bytesWritten;
  private long allocatedAtStart;
  private long allocatedBytes;

  public Tally(long intervalNanos) {
    this.intervalNanos = intervalNanos;
  }

  /**
   * Repeats the operation back to back, at least once, until it is done or either limit is reached.
   */
  public void repeat(Operation operation, long maxOperations, long maxNanos) {
    long start = begin();
    long previous = start;
    do {
      int done = operation.run();
      if (done == 0) {
        break;
      }
      // One reading of the clock ends a request, starts the next and checks the deadline.
      long now = System.nanoTime();
      record(done, previous, now);
      previous = now;
    } while (operations < maxOperations && previous - start < maxNanos);
    end(operation);
  }

  /**
   * Makes requests on a fixed schedule, and times each from when it was due. A stall then counts
   * for every request that it held up, and not just for one.
   */
  void pace(Operation operation, double requestsPerSecond, long nanos) {
    Libc.sharpenTimers();
    long requests = Math.max(1, Math.round(requestsPerSecond * nanos / 1e9));
    long start = begin();
    for (long request = 0; request < requests; request++) {
      long due = start + Math.round(request * 1e9 / requestsPerSecond);
      awaitTime(due);
      int done = operation.run();
      long now = System.nanoTime();
      record(done, due, now);
      if (now - start > MAX_OVERRUN * Math.max(nanos, MIN_PACED_NANOS)) {
        break;
      }
    }
    end(operation);
  }

  /** Spinning throughout would be more punctual, but take a core from compaction. */
  private void awaitTime(long due) {
    long left = due - System.nanoTime();
    if (left <= 0) {
      return;
    }
    for (; left > 0; left = due - System.nanoTime()) {
      if (left > SPIN_NANOS) {
        LockSupport.parkNanos(left - SPIN_NANOS);
      } else {
        Thread.onSpinWait();
      }
    }
    pacerLags.recordValue(-left);
  }

  private long begin() {
    allocatedAtStart = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    intervalEnd = start + intervalNanos;
    return start;
  }

  private void end(Operation operation) {
    allocatedBytes = THREADS.getCurrentThreadAllocatedBytes() - allocatedAtStart;
    bytesWritten = operation.bytesWritten();
  }

  private void record(int done, long start, long end) {
    for (; end - intervalEnd >= 0; intervalEnd += intervalNanos) {
      intervalOperations.add(operations - operationsBeforeInterval);
      operationsBeforeInterval = operations;
    }
    operations += done;
    latencies.recordValue(end - start);
  }

  /** Adds up threads that ran side by side, over the intervals in which all were still at work. */
  public static Sample sum(
      List<Tally> threads,
      long wallNanos,
      long backgroundWrites,
      Counts counts,
      @Nullable Long peakRssBytes) {
    int intervals =
        threads.stream().mapToInt(thread -> thread.intervalOperations.size()).min().orElseThrow();
    return new Sample(
        total(threads, thread -> thread.operations),
        wallNanos,
        backgroundWrites,
        THREADS.isThreadAllocatedMemoryEnabled()
            ? counts.with(
                Counter.CLIENT_ALLOCATED_BYTES,
                (double) total(threads, thread -> thread.allocatedBytes))
            : counts,
        peakRssBytes,
        merge(threads, thread -> thread.latencies),
        merge(threads, thread -> thread.pacerLags),
        IntStream.range(0, intervals)
            .mapToObj(interval -> total(threads, thread -> thread.intervalOperations.get(interval)))
            .toList());
  }

  long bytesWritten() {
    return bytesWritten;
  }

  private static long total(List<Tally> threads, ToLongFunction<Tally> figure) {
    return threads.stream().mapToLong(figure).sum();
  }

  private static Latencies merge(List<Tally> threads, Function<Tally, Histogram> histogram) {
    Histogram sum = Latencies.newHistogram();
    threads.stream().map(histogram).forEach(sum::add);
    return Latencies.of(sum);
  }
}
