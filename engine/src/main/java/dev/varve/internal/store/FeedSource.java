package dev.varve.internal.store;

import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogManager;
import java.io.IOException;

/**
 * Tells a change feed what the store holds now, and how much of that is durable. For one thread at
 * a time.
 */
public interface FeedSource {
  /**
   * What is known at one moment.
   *
   * @param sequence the commits up to this one can no longer be taken back
   * @param log so can those in the logs before this one, and in this one up to {@code offset}
   */
  record State(Version version, long sequence, long log, long offset) {}

  static FeedSource of(Engine engine) {
    LogManager logManager = engine.logManager();
    return logManager != null
        ? new WriterFeedSource(engine, logManager)
        : new ReaderFeedSource(engine.tables);
  }

  /** Whether there may be a commit after this one. It reads no file. */
  boolean mayHaveMore(long sequence);

  /** The feed has come as far as a cursor. */
  State read(LogCursor reached) throws IOException;

  /** The last commit, durable or not. */
  long lastSequence() throws IOException;
}
