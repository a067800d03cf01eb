package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import dev.varve.internal.stats.Counters;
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
    volatile boolean released;
    Pin previous = this;
    Pin next = this;

    Pin(@Nullable ReadPoint point, long sequence, ReferenceQueue<ReadPoint> abandoned) {
      super(point, abandoned);
      this.sequence = sequence;
    }
  }

  private final Views views;
  private final Counters counters;
  private final ReferenceQueue<ReadPoint> abandoned = new ReferenceQueue<>();
  private final Pin ring = new Pin(null, 0, abandoned);
  private int size;

  public Snapshots(Views views, Counters counters) {
    this.views = views;
    this.counters = counters;
  }

  /** Reads the last sequence number and registers it in one step, so no job can miss it. */
  public synchronized ReadPoint now() {
    return insertAfter(ring.previous, views.current().sequence());
  }

  /** The distinct sequence numbers in use, ascending. */
  public synchronized long[] sequences() {
    LongStream.Builder sequences = LongStream.builder();
    Pin pin = ring;
    for (int i = 0; i < size; i++) {
      pin = pin.next;
      if (i == 0 || pin.sequence != pin.previous.sequence) {
        sequences.add(pin.sequence);
      }
    }
    return sequences.build().toArray();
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
      Failures.warn(
          leaked + " cursors or snapshots were never closed, and held back compaction", null);
    }
  }

  synchronized ReadPoint share(ReadPoint point) {
    point.checkOpen("snapshot");
    return insertAfter(point.pin(), point.sequence());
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

  private ReadPoint insertAfter(Pin previous, long sequence) {
    ReadPoint point = new ReadPoint(this, sequence, it -> new Pin(it, sequence, abandoned));
    Pin pin = point.pin();
    pin.previous = previous;
    pin.next = previous.next;
    previous.next.previous = pin;
    previous.next = pin;
    size++;
    return point;
  }
}
