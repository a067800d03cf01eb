package dev.varve.internal.state;

import dev.varve.internal.scheduler.Probes;
import dev.varve.internal.scheduler.Stripes;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where each read in progress announces the oldest view it may be using. A slot has a cache line to
 * itself and belongs to a call, not to a thread, so virtual threads cost nothing between calls.
 *
 * <p>Reads that find the fixed slots taken go to an overflow table, which doubles as needed. Only
 * the reads in it keep that table reachable, so the heap of a burst is garbage afterwards.
 */
public final class ReaderSlots {
  public static final long FREE = 0;

  private static final int FIXED_SLOTS = 256;

  /** Few, since every read that overflows pays for them. */
  private static final int FIXED_PROBES = 8;

  /** A table that is half full fails that many once in four billion claims. */
  private static final int OVERFLOW_PROBES = 32;

  private static final Slot[] NO_SLOTS = {};

  private static final AtomicLongFieldUpdater<Slot> VIEW =
      AtomicLongFieldUpdater.newUpdater(Slot.class, "view");

  /** The place of one read. */
  @SuppressWarnings("UnusedVariable") // The padding keeps two slots out of one pair of cache lines.
  public static final class Slot {
    /**
     * The view's number, negated if the read is {@linkplain #markAll marked}. A read that throws
     * stores {@link #FREE} here, since a call could fail.
     */
    public volatile long view;

    /** What the reads in this slot reuse. Only the slot's holder touches it. */
    public @Nullable Object attachment;

    /** Whether the read is on a virtual thread. It may lag behind {@link #view} for an instant. */
    boolean isVirtual;

    private final @Nullable Overflow keptReachable;
    private long p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12;

    private Slot(@Nullable Overflow table) {
      keptReachable = table;
    }
  }

  private static final class Overflow {
    /** A longer array starts with the same slots. */
    volatile Slot[] slots = NO_SLOTS;
  }

  private final Slot[] fixed = new Slot[FIXED_SLOTS];
  private volatile WeakReference<@Nullable Overflow> overflow = new WeakReference<>(null);

  ReaderSlots() {
    Arrays.setAll(fixed, _ -> new Slot(null));
  }

  Slot claim(long viewNumber) {
    // Threads have consecutive ids, so they mostly start at different slots and stay there.
    Slot home = fixed[Stripes.own(FIXED_SLOTS)];
    return VIEW.compareAndSet(home, FREE, viewNumber) ? home : claimAnother(viewNumber);
  }

  /** Frees a slot without the fence that a volatile store would cost. */
  static void release(Slot slot) {
    VIEW.lazySet(slot, FREE);
  }

  /** The oldest view that may be in use; {@code Long.MAX_VALUE} if there is no reader. */
  long oldest() {
    return Math.min(oldestIn(fixed), oldestIn(overflowSlots()));
  }

  /** Marks the reads of virtual threads. A mark ends with its read, at no cost to that. */
  void markAll() {
    markAll(fixed);
    markAll(overflowSlots());
  }

  int countMarked() {
    return countMarked(fixed) + countMarked(overflowSlots());
  }

  void forEach(Consumer<Slot> action) {
    Arrays.asList(fixed).forEach(action);
    Arrays.asList(overflowSlots()).forEach(action);
  }

  private Slot claimAnother(long viewNumber) {
    Slot slot = tryClaim(fixed, 0, FIXED_PROBES, viewNumber);
    for (Slot[] slots = overflowSlots(); slot == null; ) {
      // At random, since a thread whose reads nest would find its usual places taken by itself.
      int first = ThreadLocalRandom.current().nextInt();
      slot = tryClaim(slots, first, Math.min(OVERFLOW_PROBES, slots.length), viewNumber);
      slots = slot == null ? grow(slots) : slots;
    }
    return slot;
  }

  private static @Nullable Slot tryClaim(Slot[] slots, int first, int probes, long viewNumber) {
    for (int probe = 0; probe < probes; probe++) {
      Slot slot = slots[Probes.place(first + probe, slots.length)];
      if (slot.view == FREE && VIEW.compareAndSet(slot, FREE, viewNumber)) {
        return slot;
      }
    }
    return null;
  }

  /** Doubles the overflow table, unless another thread has since the caller saw it. */
  private synchronized Slot[] grow(Slot[] seen) {
    Overflow table = overflow.get();
    if (table == null) {
      table = new Overflow();
      overflow = new WeakReference<>(table);
    }
    Slot[] slots = table.slots;
    if (slots.length > seen.length) {
      return slots;
    }
    Slot[] more = Arrays.copyOf(slots, Math.max(FIXED_SLOTS, 2 * slots.length));
    for (int i = slots.length; i < more.length; i++) {
      more[i] = new Slot(table);
    }
    table.slots = more;
    return more;
  }

  private Slot[] overflowSlots() {
    Overflow table = overflow.get();
    return table == null ? NO_SLOTS : table.slots;
  }

  private static void markAll(Slot[] slots) {
    for (Slot slot : slots) {
      long announced = slot.view;
      if (announced > FREE && slot.isVirtual) {
        VIEW.compareAndSet(slot, announced, -announced);
      }
    }
  }

  private static int countMarked(Slot[] slots) {
    int marked = 0;
    for (Slot slot : slots) {
      marked += slot.view < FREE ? 1 : 0;
    }
    return marked;
  }

  private static long oldestIn(Slot[] slots) {
    long oldest = Long.MAX_VALUE;
    for (Slot slot : slots) {
      long announced = slot.view;
      oldest = announced == FREE ? oldest : Math.min(oldest, Math.abs(announced));
    }
    return oldest;
  }
}
