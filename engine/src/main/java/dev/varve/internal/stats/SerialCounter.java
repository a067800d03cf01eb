package dev.varve.internal.stats;

import dev.varve.internal.scheduler.Stripes;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A total that only the holder of some lock adds to, and that any thread reads. Its parts are a
 * cache line apart, so that the holder seldom waits for a line from the last holder's core.
 */
public final class SerialCounter {
  private static final int PARTS = Stripes.PER_COMMIT;
  private static final int LONGS_PER_LINE = 8;

  private final AtomicLongArray parts = new AtomicLongArray((PARTS + 1) * LONGS_PER_LINE);

  public void add(long amount) {
    int own = indexOf(Stripes.own(PARTS));
    parts.setOpaque(own, parts.getPlain(own) + amount);
  }

  public long sum() {
    long sum = 0;
    for (int part = 0; part < PARTS; part++) {
      sum += parts.get(indexOf(part));
    }
    return sum;
  }

  private static int indexOf(int part) {
    return (part + 1) * LONGS_PER_LINE;
  }
}
