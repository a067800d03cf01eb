package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;

/**
 * Cuts pages into pieces, so that a memtable with a few rows does not hold a whole page. A page
 * goes back to the pool with its last piece. A call either throws and changes nothing, or is whole.
 */
@SuppressWarnings("ReferenceEquality")
final class SharedPages {
  static final int UNIT_BYTES = Page.BYTES / Long.SIZE;

  /** The last unit of a page is left out, since reads run a little past the end of their data. */
  private static final int UNITS = Long.SIZE - 1;

  static final int MAX_BYTES = UNITS * UNIT_BYTES;

  /** Consecutive units of a page. */
  static final class Piece {
    long address;
    private @Nullable Shared page;
    private long units;
  }

  private static final class Shared {
    @Nullable Page page;
    @Nullable Shared next;

    /** A bit for each unit that is taken. */
    long taken;
  }

  private final PagePool pool;

  /** Stands before the oldest page. Filling the oldest first lets the others empty. */
  @GuardedBy("this")
  private final Shared head = new Shared();

  SharedPages(PagePool pool) {
    this.pool = pool;
  }

  /**
   * Takes a multiple of the unit. It costs a step for each shared page: about one for each store.
   */
  synchronized Piece take(int bytes) {
    Piece piece = new Piece();
    int count = bytes / UNIT_BYTES;
    Shared before = head;
    while (before.next != null && placeFor(count, before.next.taken) >= UNITS) {
      before = before.next;
    }
    Shared shared = before.next != null ? before.next : new Shared();
    int place = placeFor(count, shared.taken);
    if (shared.page == null) {
      shared.page = pool.take();
    }
    piece.address = shared.page.address() + (long) place * UNIT_BYTES;
    piece.page = shared;
    piece.units = ((1L << count) - 1) << place;
    shared.taken |= piece.units;
    before.next = shared;
    return piece;
  }

  synchronized void release(Piece piece) {
    Shared shared = requireNonNull(piece.page);
    if (shared.taken == piece.units) {
      Shared before = head;
      while (before.next != shared) {
        before = requireNonNull(before.next);
      }
      pool.release(requireNonNull(shared.page));
      before.next = shared.next;
    }
    shared.taken &= ~piece.units;
  }

  /** The first of so many free units in a row; at least {@link #UNITS} if there are none. */
  private static int placeFor(int count, long taken) {
    long starts = ~taken & ((1L << UNITS) - 1);
    for (int i = 1; i < count && starts != 0; i++) {
      starts &= starts >>> 1;
    }
    return Long.numberOfTrailingZeros(starts);
  }
}
