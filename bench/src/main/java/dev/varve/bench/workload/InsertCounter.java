package dev.varve.bench.workload;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Numbers the rows that threads add to a store, and says how many may be read. */
final class InsertCounter {
  private final AtomicLong begun = new AtomicLong();

  /** The inserts that finished while an earlier one was still running. */
  private final Set<Long> early = new HashSet<>();

  private volatile long acknowledged;

  long begin() {
    return begun.getAndIncrement();
  }

  synchronized void end(long number) {
    long next = acknowledged;
    if (number != next) {
      early.add(number);
      return;
    }
    do {
      next++;
    } while (!early.isEmpty() && early.remove(next));
    acknowledged = next;
  }

  /** All inserts below this number have ended. */
  long acknowledged() {
    return acknowledged;
  }

  synchronized void reset() {
    begun.set(0);
    acknowledged = 0;
  }
}
