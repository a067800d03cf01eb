package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.options.Options;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The open read points of a store, oldest first. One that is dropped unclosed is found by GC. */
public final class Snapshots {
  /** A read point's place in the list, which does not keep it reachable. */
  static final class Pin extends PhantomReference<ReadPoint> {
    final long sequence;
    final long time;
    final Origin origin;
    volatile boolean released;

    /** In a read-only store, the view that it stays with. */
    @Nullable ReadView view;

    Pin previous = this;
    Pin next = this;

    /** The pin of the transaction that this one ends with. Its cursors follow it in the list. */
    @Nullable Pin transaction;

    Pin(
        @Nullable ReadPoint point,
        long sequence,
        long time,
        Origin origin,
        ReferenceQueue<ReadPoint> abandoned) {
      super(point, abandoned);
      this.sequence = sequence;
      this.time = time;
      this.origin = origin;
    }
  }

  /** The kind of a handle, and where it was opened if that is tracked. */
  record Origin(String handle, @Nullable Throwable opening) {
    /** Equal for handles of one kind from one place. */
    List<Object> key() {
      return List.of(handle, opening == null ? List.of() : List.of(opening.getStackTrace()));
    }
  }

  private final Views views;
  private final StoreTime time;
  private final Counters counters;
  private final Events events;
  private final StoreScheduler scheduler;
  private final boolean tracksLeaks;
  private final boolean isReadOnly;
  private final ReferenceQueue<ReadPoint> abandoned = new ReferenceQueue<>();
  private final Pin ring = new Pin(null, 0, 0, new Origin("", null), abandoned);

  /** Written under the lock. */
  private volatile int size;

  /** Taken from the queue and not yet released. An error in between must not lose it. */
  private @Nullable Pin polled;

  public Snapshots(
      Options options,
      Views views,
      StoreTime time,
      Counters counters,
      Events events,
      StoreScheduler scheduler) {
    this.scheduler = scheduler;
    this.views = views;
    this.time = time;
    this.events = events;
    this.counters = counters;
    tracksLeaks = options.tracksLeaks();
    isReadOnly = options.isReadOnly();
  }

  /** Reads the last sequence number and registers it in one step, so no job can miss it. */
  public ReadPoint now(String handle) {
    return now(handle, /* isTransaction= */ false);
  }

  private ReadPoint now(String handle, boolean isTransaction) {
    Origin origin = originOf(handle);
    time.now(); // The application's clock is not called under the lock.
    ReadPoint point;
    synchronized (this) {
      // Read the time first, so that a write which renewed a row in time is seen.
      long millis = time.latest();
      ReadView view = views.current();
      point =
          insertAfter(
              ring.previous, origin, view.sequence(), millis, null, isReadOnly ? view : null);
      point.pin().transaction = isTransaction ? point.pin() : null;
    }
    wakeBackground();
    return point;
  }

  /** The point of a transaction. Closing it also closes those that were shared from it. */
  public ReadPoint begin() {
    return now("transaction", /* isTransaction= */ true);
  }

  /** The readers that exist now. */
  public Horizon horizon() {
    time.sample();
    synchronized (this) {
      LongStream.Builder sequences = LongStream.builder();
      // After a clock correction, the oldest pin may not have it.
      long earliestTime = Long.MAX_VALUE;
      Pin pin = ring;
      for (int i = 0; i < size; i++) {
        pin = pin.next;
        earliestTime = Math.min(earliestTime, pin.time);
        if (i == 0 || pin.sequence != pin.previous.sequence) {
          sequences.add(pin.sequence);
        }
      }
      return time.horizon(sequences.build().toArray(), earliestTime);
    }
  }

  public int size() {
    return size;
  }

  /**
   * Releases the points that were garbage collected while open, with a warning for each kind and
   * place. One thread at a time calls it.
   */
  public void releaseAbandoned() {
    Map<List<Object>, List<Origin>> leaks = new LinkedHashMap<>();
    while (polled != null || (polled = (Pin) abandoned.poll()) != null) {
      Pin pin = polled;
      boolean leaked = release(pin);
      polled = null;
      if (leaked) {
        counters.leakedHandles.increment();
        leaks.computeIfAbsent(pin.origin.key(), _ -> new ArrayList<>()).add(pin.origin);
      }
    }
    for (List<Origin> alike : leaks.values()) {
      events.leaked(alike.size(), alike.getFirst().handle(), alike.getFirst().opening());
    }
  }

  /** The views that open points stay with. */
  synchronized Set<ReadView> views() {
    Set<ReadView> held = new HashSet<>();
    Pin pin = ring;
    for (int i = 0; i < size; i++) {
      pin = pin.next;
      held.add(requireNonNull(pin.view));
    }
    return held;
  }

  ReadPoint share(ReadPoint point, String handle) {
    Origin origin = originOf(handle);
    synchronized (this) {
      point.checkOpen();
      Pin pin = point.pin();
      return insertAfter(pin, origin, pin.sequence, pin.time, pin.transaction, pin.view);
    }
  }

  /** Makes no call, so that no error can leave the list half changed. */
  @SuppressWarnings("ReferenceEquality")
  synchronized boolean release(Pin pin) {
    if (pin.released) {
      return false;
    }
    Pin before = pin.previous;
    Pin gone = pin;
    do {
      Pin after = gone.next;
      gone.released = true;
      gone.previous = gone;
      gone.next = gone;
      size--;
      gone = after;
    } while (gone.transaction == pin);
    before.next = gone;
    gone.previous = before;
    return true;
  }

  /** Wakes the store to watch for leaks and free what a reader held. A failure here is ignored. */
  void wakeBackground() {
    try {
      scheduler.wake();
    } catch (Throwable leftToTheNextCall) {
      // The heap or the stack is full.
    }
  }

  private Origin originOf(String handle) {
    return new Origin(handle, tracksLeaks ? new Throwable("The " + handle + " was opened") : null);
  }

  @GuardedBy("this")
  @SuppressWarnings("NonAtomicVolatileUpdate") // The caller holds the lock.
  private ReadPoint insertAfter(
      Pin previous,
      Origin origin,
      long sequence,
      long millis,
      @Nullable Pin transaction,
      @Nullable ReadView view) {
    ReadPoint point = new ReadPoint(this, it -> new Pin(it, sequence, millis, origin, abandoned));
    Pin pin = point.pin();
    pin.transaction = transaction;
    pin.view = view;
    pin.previous = previous;
    pin.next = previous.next;
    previous.next.previous = pin;
    previous.next = pin;
    size++;
    return point;
  }
}
