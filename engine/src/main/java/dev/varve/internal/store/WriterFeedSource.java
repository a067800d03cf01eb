package dev.varve.internal.store;

import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogManager;

/** Asks the store itself, and has its log synced rather than wait for the background to do that. */
final class WriterFeedSource implements FeedSource {
  /** So a feed keeps the device syncing for at most a twentieth of the time. */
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
    long durable = logManager.durableSequence(); // First, or it could be that of later logs.
    return new State(engine.views.current().version(), durable, 0, 0);
  }

  @Override
  public long lastSequence() {
    return engine.views.current().sequence();
  }
}
