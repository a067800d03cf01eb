package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Destination;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.ReaderSlots;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.SlowCalls;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A two-way cursor at one point in time. Between calls it holds only its {@link ReadPoint}: if the
 * view has changed meanwhile, the next call finds the same place in the new one.
 */
public final class RangeCursor implements AutoCloseable {
  private enum Position {
    NEW,
    ON_ROW,
    PAST_END,
    BEFORE_START,
    /** A move threw. Stepping on would skip rows, so only a seek is allowed. */
    LOST
  }

  private static final AtomicIntegerFieldUpdater<RangeCursor> BUSY =
      AtomicIntegerFieldUpdater.newUpdater(RangeCursor.class, "busy");

  private final Scan scan;
  private final Lookups lookups;
  private final Views views;
  private final Lifecycle lifecycle;
  private final Key target = new Key();
  private final Destination destination = new Destination();

  /**
   * Set during a call. A second thread is refused, since two could corrupt the cursor's addresses.
   * A call that throws clears this field and its slot directly, since a further call could fail
   * too.
   */
  private volatile int busy;

  private @Nullable VisibleRows rows;
  private Position position = Position.NEW;

  RangeCursor(Scan scan, Lookups lookups) {
    this.scan = scan;
    this.lookups = lookups;
    this.views = scan.context().views();
    this.lifecycle = scan.context().lifecycle();
  }

  /** Moves one row forward or back. */
  public boolean step(boolean forward) {
    ReaderSlots.Slot slot = enter();
    try {
      ReadView view = view();
      VisibleRows current = rows;
      boolean goesOn =
          position == Position.ON_ROW
              && current != null
              && current.belongTo(view)
              && current.isForward() == forward;
      boolean onRow =
          goesOn ? advance(requireNonNull(current)) : stepBySeeking(slot, view, forward);
      exit(slot);
      return onRow;
    } catch (Throwable e) {
      position = e instanceof Error ? Position.LOST : position;
      slot.view = ReaderSlots.FREE;
      busy = 0;
      throw e;
    }
  }

  /** Moves to the first row at or after a key, or to the last one at or before it. */
  public boolean seek(byte[] key, boolean forward) {
    return seek(ByteForm.ARRAY, key, forward);
  }

  public boolean seek(MemorySegment key, boolean forward) {
    // Bytes beyond these cannot change the place among legal keys.
    boolean isCut = key.byteSize() > KeyRange.MAX_BOUND_BYTES;
    return seek(ByteForm.SEGMENT, isCut ? key.asSlice(0, KeyRange.MAX_BOUND_BYTES) : key, forward);
  }

  public byte[] key() {
    claim();
    try {
      byte[] key = openRow().key().toBytes();
      unclaim();
      return key;
    } catch (Throwable e) {
      busy = 0;
      throw e;
    }
  }

  public int key(byte[] into) {
    return key(ByteForm.ARRAY, into);
  }

  public int key(MemorySegment into) {
    return key(ByteForm.SEGMENT, into);
  }

  public byte[] value() {
    ReaderSlots.Slot slot = enter();
    try {
      byte[] value = destination.copy(liveRow());
      exit(slot);
      return value;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      busy = 0;
      throw e;
    }
  }

  public int value(byte[] into) {
    return value(ByteForm.ARRAY, into);
  }

  public int value(MemorySegment into) {
    return value(ByteForm.SEGMENT, into);
  }

  /** When the first part of the current row expires, or the last. */
  public long expiresAt(boolean first) {
    claim();
    try {
      VisibleRows current = openRow();
      long expiresAt = first ? current.firstExpiry() : current.row().expiresAt();
      unclaim();
      return expiresAt;
    } catch (Throwable e) {
      busy = 0;
      throw e;
    }
  }

  @Override
  public void close() {
    scan.point().close();
  }

  private <T> boolean seek(ByteForm<T> form, T key, boolean forward) {
    ReaderSlots.Slot slot = enter();
    try {
      target.set(form, key);
      boolean onRow = seekAfresh(slot, view(), forward ? target : target.increment(), forward);
      exit(slot);
      return onRow;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      busy = 0;
      throw e;
    }
  }

  private <T> int key(ByteForm<T> form, T into) {
    claim();
    try {
      Key key = openRow().key();
      int length = key.length();
      if (length <= form.length(into)) {
        form.fill(into, key.array(), length);
      }
      unclaim();
      return length;
    } catch (Throwable e) {
      busy = 0;
      throw e;
    }
  }

  private <T> int value(ByteForm<T> form, T into) {
    ReaderSlots.Slot slot = enter();
    try {
      int length = form.fill(into, liveRow(), destination);
      exit(slot);
      return length;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      busy = 0;
      throw e;
    }
  }

  private boolean advance(VisibleRows current) {
    try {
      Object recorded = SlowCalls.begin();
      boolean onRow = current.advance() || arrive(false, current.isForward());
      if (recorded != null) {
        SlowCalls.end(
            recorded, "step", scan.context().tables().directory().path(), scan.keyspace().name());
      }
      return onRow;
    } catch (RuntimeException | Error e) {
      position = Position.LOST;
      throw e;
    }
  }

  private boolean stepBySeeking(ReaderSlots.Slot slot, ReadView view, boolean forward) {
    return switch (position) {
      case NEW -> seekAfresh(slot, view, forward ? Key.START : Key.END, forward);
      case PAST_END -> !forward && seek(view, Key.END, false);
      case BEFORE_START -> forward && seek(view, Key.START, true);
      case ON_ROW -> {
        target.set(onRow().key());
        yield seek(view, forward ? target.increment() : target, forward);
      }
      case LOST -> throw new IllegalStateException("The cursor's last move failed: seek to go on");
    };
  }

  /** A seek that the caller has asked for, and not one that finds the same place again. */
  private boolean seekAfresh(ReaderSlots.Slot slot, ReadView view, Key bound, boolean forward) {
    position = Position.LOST;
    Lookup lookup = lookups.of(slot);
    lookup.seeks.begin();
    lookup.seekPrelude.run(scan, view, scan.originOf(bound, forward), forward);
    boolean onRow = seek(view, bound, forward);
    scan.keyspace().counters.seeks.increment();
    lookup.seeks.end(scan.keyspace());
    return onRow;
  }

  private boolean seek(ReadView view, Key bound, boolean forward) {
    position = Position.LOST;
    VisibleRows current = rows;
    if (current == null || !current.belongTo(view)) {
      current = new VisibleRows(scan, view);
      rows = current;
    }
    return arrive(current.seek(bound, forward), forward);
  }

  private boolean arrive(boolean onRow, boolean forward) {
    position = onRow ? Position.ON_ROW : forward ? Position.PAST_END : Position.BEFORE_START;
    return onRow;
  }

  /** The current row in the current view, so that its value can be read. */
  private Entry liveRow() {
    ReadView view = view();
    VisibleRows current = onRow();
    if (!current.belongTo(view)) {
      Key key = current.key();
      boolean forward = current.isForward();
      if (!seek(view, forward ? key : key.successor(), forward) || !onRow().key().equals(key)) {
        position = Position.LOST;
        throw new StoreException("The row " + key + " has vanished from under a cursor");
      }
    }
    return onRow().row();
  }

  private VisibleRows onRow() {
    VisibleRows current = rows;
    if (position != Position.ON_ROW || current == null) {
      throw new IllegalStateException("The cursor is not on a row");
    }
    return current;
  }

  private ReadView view() {
    ReadView view = views.current();
    scan.checkOpen();
    return scan.point().viewOr(view);
  }

  /**
   * The current row's key and expiry are on the heap and need no view. The caller must still claim
   * the cursor, since another thread's move would change them.
   */
  private VisibleRows openRow() {
    lifecycle.checkOpen();
    scan.checkOpen();
    return onRow();
  }

  private void claim() {
    if (!BUSY.compareAndSet(this, 0, 1)) {
      throw new IllegalStateException("The cursor is in use by another thread");
    }
  }

  private void unclaim() {
    BUSY.lazySet(this, 0);
  }

  private ReaderSlots.Slot enter() {
    views.shareCarrier(1);
    lifecycle.checkOpen();
    claim();
    try {
      return views.enter();
    } catch (Throwable e) {
      busy = 0;
      throw e;
    }
  }

  private void exit(ReaderSlots.Slot slot) {
    unclaim();
    views.exit(slot);
  }
}
