package dev.varve;

import dev.varve.internal.state.ReadPoint;

/** All keyspaces of a store at one point in time. Thread-safe. {@link #close} never throws. */
public final class Snapshot implements AutoCloseable {
  private final Store store;
  private final ReadPoint point;

  Snapshot(Store store, ReadPoint point) {
    this.store = store;
    this.point = point;
  }

  /**
   * A keyspace as it was when the snapshot was taken: empty, if it was created later.
   *
   * @throws IllegalArgumentException if the keyspace belongs to another store
   * @throws IllegalStateException if the snapshot or the store is closed, or the keyspace has been
   *     dropped. In a read-only store, only a drop before the snapshot counts
   * @throws NullPointerException if the keyspace is null
   */
  public View view(Keyspace keyspace) {
    point.checkOpen();
    point.checkLive(keyspace.ownedBy(store));
    return new PointInTimeView(keyspace, point, null);
  }

  /**
   * The {@link Store#sequence} at which it was taken.
   *
   * @throws IllegalStateException if the snapshot or the store is closed
   */
  public long sequence() {
    store.engine().lifecycle.checkOpen();
    point.checkOpen();
    return point.sequence();
  }

  /**
   * Ends the snapshot's views. Cursors that were opened from them go on until they are closed.
   * Closing twice does nothing.
   */
  @Override
  public void close() {
    point.close();
  }
}
