package dev.varve.spi;

/**
 * Hears what a store does in the background. Each method does nothing by default, and more may be
 * added.
 *
 * <p>Events come in order and one at a time, shortly after the fact. So a listener need be
 * thread-safe only if it serves several stores. It runs on a thread that serves only the listeners
 * of the store's budget, or for the last events on the thread that closes the store.
 *
 * <p>A listener may call the store but not close it; during the close, those calls throw. What it
 * throws is logged. If it falls 4,096 events behind, further ones are dropped, and {@link
 * #onFailure} says how many.
 */
public interface StoreListener {
  /** Memtables were written to tables. */
  default void onFlush(StoreEvent event) {}

  /** Tables of a keyspace were merged, moved or dropped. */
  default void onCompaction(StoreEvent event) {}

  /**
   * Writes were held back, for the event's duration. The short pauses of pacing are added up, and
   * reported about once a second.
   */
  default void onStall(StoreEvent event) {}

  /**
   * Background work failed and will be tried again, the log failed and writes are refused, a file
   * is damaged, or this listener has missed events.
   */
  default void onFailure(StoreEvent event) {}

  /** The store takes writes again after a failure of its log or manifest. */
  default void onResume(StoreEvent event) {}

  /**
   * Cursors, snapshots or transactions were garbage collected without having been closed. There is
   * an event for each kind, and with {@code Options.withLeakTracking} for each place.
   */
  default void onLeak(StoreEvent event) {}
}
