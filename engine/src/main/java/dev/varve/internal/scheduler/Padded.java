package dev.varve.internal.scheduler;

/**
 * Keeps a subclass's fields off the cache line of whatever lies before it on the heap. When writers
 * on two cores take turns, each line that a commit changes moves between them, and so would any
 * field that shares it.
 *
 * <p>HotSpot lays out a class's longs first, in order. So a subclass can also keep its other fields
 * off that line: it declares the longs that it changes, and then seven unused ones.
 */
@SuppressWarnings("UnusedVariable")
public abstract class Padded {
  /** Fills the gap after the header, where HotSpot would put a field of the subclass. */
  private int gap;

  private long p1, p2, p3, p4, p5, p6;
}
