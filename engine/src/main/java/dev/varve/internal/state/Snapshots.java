package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Stripes;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.options.Options;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The open read points of a store. One that is dropped unclosed is found by GC. They are spread
 * over several lists by thread, so that threads seldom share a lock to open a transaction or a
 * cursor.
 */
public final class Snapshots {
  private static final int LISTS = 8;

  /** A read point's place in a list, which does not keep it reachable. */
  static final class Pin extends PhantomReference<ReadPoint> {
    final PinList list;
    final long sequence;
    final long time;
    final Origin origin;
    volatile boolean released;

    /** In a read-only store, the view that it stays with. */
    @Nullable ReadView view;

    @Nullable Pin previous;
    @Nullable Pin next;

    /** The pin of the transaction that this one ends with. Its cursors follow it in the list. */
    @Nullable Pin transaction;

    Pin(
        ReadPoint point,
        PinList list,
        long sequence,
        long time,
        Origin origin,
        ReferenceQueue<ReadPoint> abandoned) {
      super(point, abandoned);
      this.list = list;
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
  private final PinList[] lists = new PinList[LISTS];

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
    Arrays.setAll(lists, _ -> new PinList());
  }

  /** Reads the last sequence number and registers it in one step, so no job can miss it. */
  public ReadPoint now(String handle) {
    return now(handle, /* isTransaction= */ false);
  }

  private ReadPoint now(String handle, boolean isTransaction) {
    Origin origin = originOf(handle);
    time.now(); // The application's clock is not called under the lock.
    PinList list = lists[Stripes.own(LISTS)];
    ReadPoint point;
    synchronized (list) {
      // Read the time first, so that a write which renewed a row in time is seen.
      long millis = time.latest();
      ReadView view = views.current();
      long sequence = view.sequence();
      point = new ReadPoint(this, it -> new Pin(it, list, sequence, millis, origin, abandoned));
      Pin pin = point.pin();
      pin.transaction = isTransaction ? pin : null;
      pin.view = isReadOnly ? view : null;
      list.add(pin, null);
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
    // A reader that opened between two lists could have an earlier time than the horizon.
    return whileNoneOpens(() -> {
      LongStream.Builder sequences = LongStream.builder();
      LongSummaryStatistics times = new LongSummaryStatistics();
      forEach(pin -> {
        sequences.add(pin.sequence);
        times.accept(pin.time);
      });
      return time.horizon(sequences.build().sorted().distinct().toArray(), times.getMin());
    });
  }

  public int size() {
    int size = 0;
    for (PinList list : lists) {
      size += list.size();
    }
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
      boolean leaked = pin.list.release(pin);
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
  Set<ReadView> views() {
    Set<ReadView> held = new HashSet<>();
    forEach(pin -> held.add(requireNonNull(pin.view)));
    return held;
  }

  /** Runs an action under the locks of all lists. */
  public <R> R whileNoneOpens(Supplier<R> action) {
    return lockFrom(0, action);
  }

  ReadPoint share(ReadPoint point, String handle) {
    Origin origin = originOf(handle);
    Pin pin = point.pin();
    ReadPoint shared;
    synchronized (pin.list) {
      point.checkOpen();
      shared =
          new ReadPoint(
              this, it -> new Pin(it, pin.list, pin.sequence, pin.time, origin, abandoned));
      shared.pin().transaction = pin.transaction;
      shared.pin().view = pin.view;
      pin.list.add(shared.pin(), pin);
    }
    return shared;
  }

  /** Wakes the store to watch for leaks and free what a reader held. A failure here is ignored. */
  void wakeBackground() {
    try {
      scheduler.wake();
    } catch (Throwable leftToTheNextCall) {
      // The heap or the stack is full.
    }
  }

  private <R> R lockFrom(int list, Supplier<R> action) {
    synchronized (lists[list]) {
      return list + 1 < LISTS ? lockFrom(list + 1, action) : action.get();
    }
  }

  private void forEach(Consumer<Pin> action) {
    for (PinList list : lists) {
      list.forEach(action);
    }
  }

  private Origin originOf(String handle) {
    return new Origin(handle, tracksLeaks ? new Throwable("The " + handle + " was opened") : null);
  }
}
