package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.concurrent.atomic.AtomicInteger;

/** Bounds how many table files the stores of one budget keep open, by the CLOCK rule. */
public final class DescriptorCache {
  private static final int MAX_OPEN = 8192;

  /** A quarter of the mappings that Linux allows a process by default. */
  private static final int MAX_MAPPED = 16_384;

  private final int limit;

  // The descriptors and mappings that read-only stores use for HeldFiles. Open files are extra.
  private final AtomicInteger held = new AtomicInteger();
  private final AtomicInteger mapped = new AtomicInteger();

  @GuardedBy("this")
  private final LinkedHashSet<CachedFile> open = new LinkedHashSet<>();

  private volatile boolean isOverLimit;

  /** Uses a quarter of what the process may open, leaving the rest to logs and the application. */
  public DescriptorCache(long processLimit) {
    limit = Math.clamp(processLimit / 4, 1, MAX_OPEN);
  }

  public synchronized int size() {
    return open.size();
  }

  int limit() {
    return limit;
  }

  /**
   * Counts a descriptor for {@link HeldFiles}, and returns whether the count is within the limit.
   */
  boolean addHeld() {
    return held.incrementAndGet() <= limit;
  }

  void removeHeld() {
    held.decrementAndGet();
  }

  /** Counts a mapping for {@link HeldFiles}, and returns whether the count is within the limit. */
  boolean addMapped() {
    return mapped.incrementAndGet() <= MAX_MAPPED;
  }

  void removeMapped() {
    mapped.decrementAndGet();
  }

  /** False while so many files are being read that the limit cannot be kept. */
  boolean isWithinLimit() {
    if (isOverLimit) {
      synchronized (this) {
        shrinkTo(limit);
      }
    }
    return !isOverLimit;
  }

  /** Notes a file that has just opened, and closes others to stay within the limit. */
  synchronized void opened(CachedFile file) {
    open.add(file);
    shrinkTo(limit);
  }

  synchronized void closed(CachedFile file) {
    open.remove(file);
  }

  /** Closes every file that is not being read, and returns whether there was one. */
  synchronized boolean closeIdle() {
    int before = open.size();
    shrinkTo(0);
    return open.size() < before;
  }

  @GuardedBy("this")
  private void shrinkTo(int size) {
    for (int turns = 2 * open.size(); turns > 0 && open.size() > size; turns--) {
      CachedFile oldest = open.removeFirst();
      if (!oldest.closeIfCold()) {
        open.add(oldest);
      }
    }
    isOverLimit = open.size() > limit;
  }
}
