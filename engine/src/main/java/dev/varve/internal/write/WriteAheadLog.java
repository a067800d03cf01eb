package dev.varve.internal.write;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordWriter;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Padded;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.internal.version.Edit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Appends batches to a chain of logs, and shares syncs among the writers that wait for one.
 *
 * <p>Starting the next log syncs nothing. A sync covers the older logs first, so a log that is
 * flushed in time is never synced at all. After a failure the chain takes no more batches, and the
 * store starts a new one.
 */
public final class WriteAheadLog extends Padded implements AutoCloseable {
  private static final byte[] EMPTY = new byte[0];

  private record Log(long number, RecordWriter file, long startNanos) {}

  private final StoreDirectory directory;
  private final PagePool pool;
  private final Counters counters;
  private final Clock clock;
  private final long storeId;

  @GuardedBy("this")
  private final ArrayDeque<Log> open = new ArrayDeque<>();

  @GuardedBy("this")
  private final NavigableMap<Long, Long> syncedLogBytes = new TreeMap<>();

  @GuardedBy("this")
  private long markedSequence;

  @GuardedBy("this")
  private boolean appendFailed;

  private volatile long appendedSequence;

  private final SyncTurns syncs = new SyncTurns(this::isDurable);

  // Only the thread that has the turn to sync uses these two.
  private long lastListedLog;
  private @Nullable Throwable syncFailure;
  private volatile long durableSequence;

  /** Starts a chain whose first log the caller then lists in the directory and the manifest. */
  public WriteAheadLog(
      StoreDirectory directory,
      PagePool pool,
      Counters counters,
      Clock clock,
      long storeId,
      Edit.Flushed start)
      throws IOException {
    this(directory, pool, counters, clock, storeId, start.lastSequence());
    lastListedLog = start.firstLog();
    open.add(create(start.firstLog(), 0));
  }

  private WriteAheadLog(
      StoreDirectory directory,
      PagePool pool,
      Counters counters,
      Clock clock,
      long storeId,
      long lastSequence) {
    this.directory = directory;
    this.pool = pool;
    this.counters = counters;
    this.clock = clock;
    this.storeId = storeId;
    appendedSequence = lastSequence;
    durableSequence = lastSequence;
    markedSequence = lastSequence;
  }

  /** Stands for the chain of an earlier open, which is durable and takes no more batches. */
  public static WriteAheadLog ended(
      StoreDirectory directory, PagePool pool, Counters counters, Clock clock, long lastSequence) {
    return new WriteAheadLog(directory, pool, counters, clock, 0, lastSequence);
  }

  /** Makes room on disk for batches of so many bytes. A failure leaves no trace of them. */
  public synchronized void prepare(int batches, long bytes) throws IOException {
    open.getLast().file().preallocate(batches, bytes);
  }

  /** Says that the writes up to a sequence number are durable, though not in a log. */
  public void noteDurable(long sequence) {
    syncs.run(sequence, () -> durableSequence = sequence);
  }

  /**
   * Appends a record for each batch, in one write. After an {@link IOException} some may be in the
   * log all the same.
   */
  public synchronized void append(List<WriteBatch> batches, long lastSequence) throws IOException {
    append(open.getLast(), batches);
    counters.logWrites.add(1);
    appendedSequence = lastSequence;
  }

  /** Sends later batches to a new log. */
  public synchronized void startNext() throws IOException {
    Log last = open.getLast();
    open.add(create(last.number() + 1, last.file().end()));
  }

  /** The newest log and its length. */
  public synchronized Edit.Seal end() {
    return new Edit.Seal(open.getLast().number(), open.getLast().file().end());
  }

  /** The length of all logs that have not been released. */
  public synchronized long bytes() {
    return open.stream().mapToLong(log -> log.file().end()).sum()
        + syncedLogBytes.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The same for each of them, by number. */
  public synchronized Map<Long, Long> ends() {
    Map<Long, Long> ends = new HashMap<>(syncedLogBytes);
    open.forEach(log -> ends.put(log.number(), log.file().end()));
    return ends;
  }

  public long durableSequence() {
    return durableSequence;
  }

  /** An upper bound on the age of the oldest batch that is neither synced nor in a table. */
  public synchronized long exposedNanos() {
    return open.isEmpty() ? 0 : clock.nanoTime() - open.getFirst().startNanos();
  }

  public long appendedSequence() {
    return appendedSequence;
  }

  public boolean isDurable(long sequence) {
    return durableSequence >= sequence;
  }

  /** Returns once the batches up to a sequence number are durable, syncing if nobody else is. */
  public void awaitDurable(long sequence) throws IOException {
    if (!isDurable(sequence)) {
      long start = SlowCalls.startPart();
      syncs.run(sequence, this::sync);
      SlowCalls.blame(SlowCalls.Cause.SYNC, start, 1);
    }
  }

  /** Whether all batches are durable, and no log waits to be marked so. */
  public synchronized boolean isSyncedAndMarked() {
    return isDurable(appendedSequence) && markedSequence >= appendedSequence;
  }

  /**
   * Appends a mark as proof of the last sync, unless a later record already proves it. A change
   * feed takes the mark to mean that the commits took effect, so none is written until all are
   * published.
   */
  public synchronized void markSynced(long publishedSequence) throws IOException {
    if (!appendFailed
        && appendedSequence <= publishedSequence
        && markedSequence < appendedSequence
        && isDurable(appendedSequence)) {
      append(open.getLast(), List.of());
      markedSequence = appendedSequence;
    }
  }

  /** Syncs the whole chain for a clean close, and returns its end. */
  public Edit.Seal finish() throws IOException {
    syncs.run(
        Long.MAX_VALUE,
        () -> {
          synchronized (this) {
            open.getLast().file().trim();
          }
          sync();
        });
    return end();
  }

  /** Closes the logs that a flush has made needless. Their batches now count as durable. */
  public void release(Edit.Flushed flushed) {
    syncs.run(
        Long.MAX_VALUE,
        () -> {
          durableSequence = Math.max(durableSequence, flushed.lastSequence());
          synchronized (this) {
            syncedLogBytes.headMap(flushed.firstLog()).clear();
            while (!open.isEmpty() && open.getFirst().number() < flushed.firstLog()) {
              closeOldest();
            }
          }
        });
  }

  /** Closes all logs. Writers still waiting for a sync then fail. */
  @Override
  public void close() {
    release(new Edit.Flushed(0, Long.MAX_VALUE));
  }

  /** Releases only the writers whose batches were appended before the sync began. */
  private void sync() throws IOException {
    if (syncFailure != null) {
      // The system may have dropped the unsynced data, so a later success would prove nothing.
      throw syncFailure instanceof IOException known
          ? known
          : new IOException("A sync of the log met " + syncFailure, syncFailure);
    }
    long covered;
    List<Log> logs;
    long startNanos = clock.nanoTime();
    synchronized (this) {
      covered = appendedSequence;
      logs = List.copyOf(open);
    }
    try {
      if (logs.isEmpty()) {
        throw new IOException("The log was closed before it could be synced");
      }
      syncInOrder(logs);
    } catch (Throwable e) {
      syncFailure = e; // An Error counts too, since it may have hidden the system's report.
      throw e;
    }
    counters.logSyncs.increment();
    counters.syncLatency.add(clock.nanoTime() - startNanos, 1);
    durableSequence = Math.max(durableSequence, covered);
  }

  private void syncInOrder(List<Log> logs) throws IOException {
    Log newest = logs.getLast();
    if (newest.number() > lastListedLog) {
      directory.sync();
      lastListedLog = newest.number();
    }
    for (Log older : logs.subList(0, logs.size() - 1)) {
      older.file().append(LogFormat.CONTINUED, EMPTY, 0);
      older.file().sync();
      synchronized (this) {
        closeOldest();
        syncedLogBytes.put(older.number(), older.file().end());
      }
    }
    newest.file().sync();
  }

  /** The buffer goes first: an {@code Error} then leaves the log listed, for the next attempt. */
  @GuardedBy("this")
  private void closeOldest() {
    open.getFirst().file().releaseBuffers();
    open.removeFirst().file().close();
  }

  /** Appends some batches, or with none a mark. */
  @GuardedBy("this")
  private void append(Log log, List<WriteBatch> batches) throws IOException {
    if (appendFailed) {
      throw new IOException("An earlier write to the log failed");
    }
    long start = log.file().end();
    try {
      if (batches.isEmpty()) {
        log.file().append(LogFormat.MARK, EMPTY, 0);
      } else {
        log.file().append(LogFormat.BATCH, batches);
      }
    } catch (IOException e) {
      appendFailed = true;
      throw e;
    }
    counters.logBytes.add(log.file().end() - start);
  }

  private Log create(long number, long predecessorEnd) throws IOException {
    Path path = directory.file(StoreDirectory.Numbered.LOG, number);
    RecordWriter file =
        RecordWriter.create(
            directory.fileSystem(), path, FileType.LOG, LogFormat.salt(storeId, number), pool);
    try {
      Encoder start = new Encoder().putVarint(predecessorEnd);
      file.append(LogFormat.START, start.array(), start.length());
      return new Log(number, file, clock.nanoTime());
    } catch (Throwable e) {
      file.close();
      throw e;
    }
  }
}
