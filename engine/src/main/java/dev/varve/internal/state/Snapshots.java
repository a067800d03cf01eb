package dev.varve.internal.state;

import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.options.Options;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The open read points of a store, oldest first. One that is dropped unclosed is found by GC. */
public final class Snapshots {
  /** A read point's place in the list, which does not keep it reachable. */
  static final class Pin extends PhantomReference<ReadPoint> {
    final long sequence;
    final long time;
    volatile boolean released;
    Pin previous = this;
    Pin next = this;

    Pin(@Nullable ReadPoint point, long sequence, long time, ReferenceQueue<ReadPoint> abandoned) {
      super(point, abandoned);
      this.sequence = sequence;
      this.time = time;
    }
  }

  private final Views views;
  private final StoreTime time;
  private final Counters counters;
  private final Events events;
  private final ReferenceQueue<ReadPoint> abandoned = new ReferenceQueue<>();
  private final Pin ring = new Pin(null, 0, 0, abandoned);
  private int size;

  public Snapshots(Options options, Views views, StoreTime time, Counters counters, Events events) {
    this.views = views;
    this.time = time;
    this.events = events;
    this.counters = counters;
  }

  /** Reads the last sequence number and registers it in one step, so no job can miss it. */
  public ReadPoint now(String handle) {
    time.now(); // The application's clock is not called under the lock.
    synchronized (this) {
      long millis = time.latest(); // First, so that no write in time to renew a row is missed.
      return insertAfter(ring.previous, handle, views.current().sequence(), millis);
    }
  }

  /** The readers that exist now. */
  public Horizon horizon() {
    try {
      time.now();
    } catch (RuntimeException brokenClock) {
      // An earlier time only keeps more, and a flush must not fail for want of a later one.
    }
    synchronized (this) {
      LongStream.Builder sequences = LongStream.builder();
      Pin pin = ring;
      for (int i = 0; i < size; i++) {
        pin = pin.next;
        if (i == 0 || pin.sequence != pin.previous.sequence) {
          sequences.add(pin.sequence);
        }
      }
      return new Horizon(sequences.build().toArray(), size == 0 ? time.latest() : ring.next.time);
    }
  }

  public synchronized int size() {
    return size;
  }

  /** Releases the points that were garbage collected while open, with a warning. */
  public void releaseAbandoned() {
    int leaked = 0;
    for (Reference<?> pin = abandoned.poll(); pin != null; pin = abandoned.poll()) {
      leaked += release((Pin) pin) ? 1 : 0;
    }
    if (leaked > 0) {
      counters.leakedHandles.add(leaked);
      events.leaked(leaked);
    }
  }

  synchronized ReadPoint share(ReadPoint point, String handle) {
    point.checkOpen();
    return insertAfter(point.pin(), handle, point.sequence(), point.time());
  }

  synchronized boolean release(Pin pin) {
    if (pin.released) {
      return false;
    }
    pin.released = true;
    pin.previous.next = pin.next;
    pin.next.previous = pin.previous;
    pin.previous = pin;
    pin.next = pin;
    size--;
    return true;
  }

  private ReadPoint insertAfter(Pin previous, String handle, long sequence, long millis) {
    ReadPoint point = new ReadPoint(this, handle, it -> new Pin(it, sequence, millis, abandoned));
    Pin pin = point.pin();
    pin.previous = previous;
    pin.next = previous.next;
    previous.next.previous = pin;
    previous.next = pin;
    size++;
    return point;
  }
}
