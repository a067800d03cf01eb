package dev.varve.streams;

import dev.varve.Snapshot;
import dev.varve.Store;
import java.util.concurrent.atomic.AtomicInteger;

/** The rows at one commit, kept for as long as it is the last or an iterator still reads it. */
final class CommittedView implements AutoCloseable {
  final Rows.Reader reader;

  private final Snapshot snapshot;
  private final AtomicInteger holders = new AtomicInteger(1);

  CommittedView(Store store, Rows rows) {
    snapshot = store.snapshot();
    reader = rows.at(snapshot);
  }

  /** Each holder closes it once. */
  CommittedView hold() {
    holders.incrementAndGet();
    return this;
  }

  @Override
  public void close() {
    if (holders.decrementAndGet() == 0) {
      snapshot.close();
    }
  }
}
