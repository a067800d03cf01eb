package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import java.lang.ref.Reference;
import java.util.function.Function;

/** A point in time that a snapshot or cursor reads at. Compaction keeps what it can see. */
public final class ReadPoint implements AutoCloseable {
  private final Snapshots owner;
  private final long sequence;
  private final Snapshots.Pin pin;

  ReadPoint(Snapshots owner, long sequence, Function<ReadPoint, Snapshots.Pin> pin) {
    this.owner = owner;
    this.sequence = sequence;
    this.pin = pin.apply(this);
  }

  public long sequence() {
    return sequence;
  }

  /** If this passes after a view was taken, that view has everything this point can see. */
  public void checkOpen(String handle) {
    boolean released = pin.released;
    Reference.reachabilityFence(this);
    if (released) {
      throw Failures.closed(handle);
    }
  }

  /** The same point, to be closed separately. */
  public ReadPoint share() {
    return owner.share(this);
  }

  @Override
  public void close() {
    owner.release(pin);
    Reference.reachabilityFence(this); // Or it could be counted as leaked while it closes.
  }

  Snapshots.Pin pin() {
    return pin;
  }
}
