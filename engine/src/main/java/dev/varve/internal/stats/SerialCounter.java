package dev.varve.internal.stats;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A total that only the holder of some lock adds to, and that any thread reads. An atomic addition
 * would keep the lock held until the counter's cache line had come from the last holder's core.
 */
public final class SerialCounter {
  private final AtomicLong total = new AtomicLong();

  public void add(long amount) {
    total.setOpaque(total.getPlain() + amount);
  }

  public long sum() {
    return total.get();
  }
}
