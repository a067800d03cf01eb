package dev.varve.testing.fs;

import dev.varve.io.Memory;
import dev.varve.io.Platform;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps the most recently freed slabs mapped, so that a stale read finds poison and does not crash
 * the test JVM. All allocators share it, so its bound holds however many a test makes.
 */
final class Quarantine {
  private static final long LIMIT_BYTES = 128 << 20;
  private static final long PAGE_BYTES = 4096;

  private static final Deque<Slab> slabs = new ArrayDeque<>();
  private static long heldBytes;

  private record Slab(Object owner, long address, long bytes) {
    long footprint() {
      return Math.max(bytes, PAGE_BYTES);
    }
  }

  private Quarantine() {}

  /** Takes a slab that is filled with {@link CheckedAllocator#FREED}. */
  static synchronized void add(Object owner, long address, long bytes) {
    while (heldBytes > LIMIT_BYTES) {
      Slab oldest = slabs.removeFirst();
      heldBytes -= oldest.footprint();
      Platform.allocator().free(oldest.address(), oldest.bytes());
    }
    slabs.addLast(new Slab(owner, address, bytes));
    heldBytes += slabs.getLast().footprint();
  }

  /** Whether anything has written to one of the owner's slabs that are still here. */
  static synchronized boolean anyWritten(Object owner) {
    return slabs.stream().anyMatch(slab -> slab.owner().equals(owner) && isWritten(slab));
  }

  private static boolean isWritten(Slab slab) {
    // A range is all one value exactly if it equals itself shifted by a byte.
    int length = (int) slab.bytes() - 1;
    return Memory.getByte(slab.address()) != CheckedAllocator.FREED
        || Memory.asBuffer(slab.address(), length)
                .mismatch(Memory.asBuffer(slab.address() + 1, length))
            >= 0;
  }
}
