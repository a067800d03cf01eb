package dev.varve.internal.memory;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A hazard pointer: where a thread names what must not be taken from under it. The thread stores
 * the name and then checks that the thing is still there. Whoever would take it away first hides
 * it, and then looks at all pins. So one of the two sees the other.
 *
 * <p>Unlike a count, a pin is on a cache line of its own, and is cleared by a store, which no
 * {@code Error} can prevent.
 */
@SuppressWarnings("UnusedVariable") // The padding keeps two pins out of one pair of cache lines.
public final class Pin {
  private static final AtomicLongFieldUpdater<Pin> BLOCK =
      AtomicLongFieldUpdater.newUpdater(Pin.class, "block");

  /** The reference of a cached block whose page is being written, or {@link BlockCache#NONE}. */
  public volatile long block;

  /** The file whose descriptor is being read. */
  public volatile @Nullable Object file;

  private long p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13;

  Pin() {}

  /** Pins a block, unless another thread is using this pin. */
  boolean tryClaim(long reference) {
    return block == BlockCache.NONE && BLOCK.compareAndSet(this, BlockCache.NONE, reference);
  }

  boolean isWithin(long firstReference, long lastReference) {
    long reference = block;
    return firstReference <= reference && reference <= lastReference;
  }
}
