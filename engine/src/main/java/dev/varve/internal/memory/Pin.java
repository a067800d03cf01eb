package dev.varve.internal.memory;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A hazard pointer, with which a thread protects a file or a cache page. The thread stores the name
 * here and then checks that the object is still there. A thread that wants to remove the object
 * first hides it and then looks at all pins. So at least one of the two sees the other.
 *
 * <p>Unlike a reference count, a pin has a cache line to itself, and is cleared by a plain
 * assignment, which no {@code Error} can prevent.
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
