package dev.varve.internal.store;

import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogManager;

/**
 * Tells the change feed of a writable store what is durable. It syncs the log itself, so that the
 * feed need not wait for the background sync.
 */
final class WriterFeedSource implements FeedSource {
  /**
   * After a sync the feed waits this many times as long, so it takes a twentieth of the device's
   * time.
   */
  private static final int PAUSE_PER_SYNC = 20;

  private final Engine engine;
  private final LogManager logManager;
  private final Clock clock;
  private long nextSyncNanos;

  WriterFeedSource(Engine engine, LogManager logManager) {
    this.engine = engine;
    this.logManager = logManager;
    clock = engine.jobs.clock();
    nextSyncNanos = clock.nanoTime();
  }

  @Override
  public boolean mayHaveMore(long sequence) {
    return engine.views.current().sequence() > sequence
        && (logManager.durableSequence() > sequence
            || !engine.options.hasLog()
            || clock.nanoTime() - nextSyncNanos >= 0);
  }

  @Override
  public State read(LogCursor reached) {
    long start = clock.nanoTime();
    if (start - nextSyncNanos >= 0 && !logManager.isAllDurable() && !engine.health.inOutage()) {
      try {
        logManager.syncLog();
      } catch (StoreException reportedAsAnOutage) {
        // The flush that ends it makes the commits durable.
      }
      nextSyncNanos = clock.nanoTime() + PAUSE_PER_SYNC * (clock.nanoTime() - start);
    }
    // Read this before the version, or it could refer to logs that the version lacks.
    long durable = logManager.durableSequence();
    return new State(engine.views.current().version(), durable, 0, 0);
  }

  @Override
  public long lastSequence() {
    return engine.views.current().sequence();
  }
}
