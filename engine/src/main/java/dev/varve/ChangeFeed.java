package dev.varve;

import dev.varve.error.ChangesLostException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Failures;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.store.CommitReader;
import dev.varve.internal.store.Engine;
import dev.varve.internal.version.KeptChanges;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives each commit of a store once, whole and in order. It shows a commit only once no crash can
 * take it back. It holds no file and never makes a writer wait.
 *
 * <p>Thread-safe: polls take turns, and any thread may close it. Only {@link #poll} throws.
 *
 * <p>On a read-only store a commit shows about a second after it was made. The last commits of a
 * writer that was killed show only once it has restarted.
 *
 * <p>Creating a keyspace, changing its options and the expiry of a row are not commits, so give a
 * replica its mergers yourself. Apply a large ingest in several batches. A restored store reuses
 * the sequence numbers that the original went on to use, so its consumers must start again.
 */
public final class ChangeFeed implements AutoCloseable {
  /** A wait looks again after a quarter of its length so far, within these bounds. */
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private static final long MAX_PAUSE_NANOS = 50_000_000;

  private final Engine engine;
  private final Mutex turn = new Mutex(true);
  private final CommitReader reader;
  private final Queue<Commit> ready = new ArrayDeque<>();
  private volatile boolean isClosed;

  ChangeFeed(Engine engine, long afterSequence) {
    this.engine = engine;
    reader = new CommitReader(engine, afterSequence);
  }

  /**
   * Returns the next commit, or null if none has become durable when the time runs out. On the
   * store that writes, it has the log synced. On a read-only store it waits for the writer to do
   * that, which takes about a second.
   *
   * @throws ChangesLostException if the next commit is no longer kept, now and at each later call
   * @throws StoreException if the disk fails, or on an interrupt as {@link Store#awaitCompaction}
   *     does. No commit is passed over
   * @throws IllegalStateException if the feed or the store is closed
   * @throws NullPointerException if the timeout is null
   */
  public @Nullable Commit poll(Duration timeout) {
    Headroom.require();
    long startNanos = System.nanoTime();
    Patience patience =
        Patience.interruptible(
            System::nanoTime,
            Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)),
            "No commit was taken");
    while (true) {
      Commit next = turn.call(this::next).orElse(null);
      long left = next != null ? 0 : patience.nanosLeft();
      if (left <= 0) {
        return next;
      }
      Waiting.park(
          Math.min(
              left,
              Math.clamp((System.nanoTime() - startNanos) / 4, MIN_PAUSE_NANOS, MAX_PAUSE_NANOS)));
    }
  }

  /** Ends the feed, and a poll that is waiting. Closing twice does nothing. */
  @Override
  public void close() {
    isClosed = true;
  }

  private Optional<Commit> next() {
    engine.lifecycle.checkOpen();
    if (isClosed) {
      throw Failures.closed("change feed");
    }
    if (ready.isEmpty() && reader.mayHaveMore()) {
      try {
        engine.lifecycle.run(() -> reader.read(new Collector()));
      } catch (StoreException e) {
        if (ready.isEmpty()) { // Otherwise it comes again after those.
          throw e;
        }
      }
    }
    return Optional.ofNullable(ready.poll());
  }

  private final class Collector implements CommitReader.Sink {
    private final BatchReader write = new BatchReader();

    @Override
    public void logged(Decoder batch, long last, IntFunction<@Nullable String> names) {
      List<Change> changes = new ArrayList<>(1);
      for (write.open(batch); write.next(); ) {
        String keyspace = names.apply(write.keyspace());
        if (keyspace != null) {
          changes.add(
              write.kind() == Kind.DELETE_RANGE
                  ? new Change(Change.Kind.DELETE_RANGE, keyspace, write.range())
                  : new Change(
                      write.kind(),
                      keyspace,
                      write.key().toBytes(),
                      write.copyValue(),
                      write.expiresAt()));
        }
      }
      ready.add(new Commit(last, Collections.unmodifiableList(changes)));
    }

    @Override
    public void unlogged(KeptChanges.Unlogged commit) {
      boolean isIngest =
          commit.parts().stream().anyMatch(part -> part.kind() == KeptChanges.Part.INGEST);
      ready.add(
          new Commit(
              commit.last(),
              isIngest
                  ? new IngestedChanges(engine, commit)
                  : commit.parts().stream().map(Collector::changeOf).toList()));
    }

    private static Change changeOf(KeptChanges.Part part) {
      Change.Kind kind =
          part.kind() == KeptChanges.Part.DROP ? Change.Kind.DROP : Change.Kind.DELETE_RANGE;
      return new Change(kind, part.name(), part.range());
    }
  }
}
