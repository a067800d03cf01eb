package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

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
   * @param sequence the commits up to this one are durable
   * @param log all commits in earlier logs are durable too, and those in this log up to {@code
   *     offset}
   */
  record State(Version version, long sequence, long log, long offset) {}

  static FeedSource of(Engine engine) {
    LogManager logManager = engine.logManager();
    return logManager != null
        ? new WriterFeedSource(engine, logManager)
        : new ReaderFeedSource(engine.tables, requireNonNull(engine.follower()).forkManifest());
  }

  /** Whether there may be a commit after this one. It reads no file. */
  boolean mayHaveMore(long sequence);

  /** Returns the current state. {@code reached} is how far the feed has read in the logs. */
  State read(LogCursor reached) throws IOException;

  /** The last commit, durable or not. */
  long lastSequence() throws IOException;
}
