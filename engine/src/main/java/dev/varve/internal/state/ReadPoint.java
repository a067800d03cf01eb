package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import java.lang.ref.Reference;
import java.util.function.Function;

/** A point in time that a handle reads at. Compaction keeps what it can see. */
public final class ReadPoint implements AutoCloseable {
  private final Snapshots owner;
  private final Snapshots.Pin pin;

  ReadPoint(Snapshots owner, Function<ReadPoint, Snapshots.Pin> pin) {
    this.owner = owner;
    this.pin = pin.apply(this);
  }

  public long sequence() {
    return pin.sequence;
  }

  /** The time that decides what has expired. */
  public long time() {
    return pin.time;
  }

  /**
   * Throws if closed. If it passes after a view was taken, that view has all that this point can
   * see.
   */
  public void checkOpen() {
    try {
      if (pin.released) {
        throw Failures.closed(pin.origin.handle());
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * The view to read at this point. It may be used after {@link #checkOpen}, until the read ends.
   */
  public ReadView viewOr(ReadView current) {
    ReadView own = pin.view;
    return own != null ? own : current;
  }

  /** A point that has its own view keeps a keyspace that was dropped later. */
  public void checkLive(LiveKeyspace keyspace) {
    ReadView own = pin.view;
    if (own == null) {
      keyspace.checkLive();
    } else if (keyspace.dropped) {
      var _ = own.tables().member(keyspace);
    }
  }

  /** The same point for another handle, to be closed separately or with its transaction. */
  public ReadPoint share(String newHandle) {
    return owner.share(this, newHandle);
  }

  @Override
  public void close() {
    try {
      pin.list.release(pin);
      owner.wakeBackground();
    } finally {
      Reference.reachabilityFence(this); // Or it could be counted as leaked while it closes.
    }
  }

  Snapshots.Pin pin() {
    return pin;
  }
}
