package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import org.jspecify.annotations.Nullable;

/**
 * Commits a write on the caller's thread, in these stages:
 *
 * <ol>
 *   <li><b>Pace.</b> Sit out the pacer's pause, if there is one, and take the write lock.
 *   <li><b>Admit.</b> Start a new memtable if the active one is full, and reserve memory. If the
 *       background is too far behind, let go of the lock, wait, and try again.
 *   <li><b>Log.</b> Check the precondition, number the writes, and append them to the log.
 *   <li><b>Apply.</b> Insert them into the memtable, publish the last number, and let go of the
 *       lock.
 *   <li><b>Sync.</b> A durable write waits outside the lock, so that concurrent ones share a sync.
 * </ol>
 *
 * <p>A write that does not wait allocates nothing.
 */
@SuppressWarnings("GuardedBy") // The checker knows only the JDK's locks.
public final class CommitPipeline {
  /** The precondition of a write that has none. */
  public static final Runnable ALWAYS = () -> {};

  /** A longer value gets a batch of its own, so that the reused one stays small. */
  private static final int MAX_REUSED_VALUE_BYTES = 64 << 10;

  private static final byte[] NO_BYTES = {};

  private final Options options;
  private final Mutex lock;
  private final Views views;
  private final LogManager logManager;
  private final WriteStalls stalls;
  private final FullDisk fullDisk;
  private final Health health;
  private final Lifecycle lifecycle;
  private final MemtableShare.Account memory;
  private final Pacer pacer;
  private final StoreScheduler scheduler;
  private final Counters counters;

  @GuardedBy("lock")
  private final WriteBatch reused = new WriteBatch();

  @GuardedBy("lock")
  private final BatchReader writes = new BatchReader();

  /** The memory that the last write asked for. */
  @GuardedBy("lock")
  private long bytesWanted;

  public CommitPipeline(
      Options options,
      Mutex lock,
      Views views,
      LogManager logManager,
      WriteStalls stalls,
      FullDisk fullDisk,
      Health health,
      Lifecycle lifecycle,
      MemtableShare.Account memory,
      Pacer pacer,
      StoreScheduler scheduler,
      Counters counters) {
    this.options = options;
    this.lock = lock;
    this.views = views;
    this.logManager = logManager;
    this.stalls = stalls;
    this.fullDisk = fullDisk;
    this.health = health;
    this.lifecycle = lifecycle;
    this.memory = memory;
    this.pacer = pacer;
    this.scheduler = scheduler;
    this.counters = counters;
  }

  /** Writes one put, operand or delete. */
  public void write(int kind, int keyspace, byte[] key, byte[] value, long expiresAt) {
    Limits.checkKey(key.length);
    if (value.length > MAX_REUSED_VALUE_BYTES) {
      WriteBatch own = new WriteBatch();
      own.add(kind, keyspace, key, value, expiresAt);
      write(own, options.durability(), ALWAYS);
      return;
    }
    commit(null, kind, keyspace, key, value, expiresAt, options.durability(), ALWAYS);
  }

  /** Writes a batch. {@code precondition} runs just before it in the order, and may throw. */
  public void write(WriteBatch batch, Durability durability, Runnable precondition) {
    if (batch.count() > 0) {
      commit(batch, 0, 0, NO_BYTES, NO_BYTES, 0, durability, precondition);
    } else if (durability == Durability.POWER_LOSS) {
      lifecycle.run(logManager::sync);
    }
  }

  /** Commits the given batch, or else the one write. */
  @SuppressWarnings("ReferenceEquality")
  private void commit(
      @Nullable WriteBatch given,
      int kind,
      int keyspace,
      byte[] key,
      byte[] value,
      long expiresAt,
      Durability durability,
      Runnable precondition) {
    Headroom.require();
    Thread self = Thread.currentThread();
    if (lock.owner == self) {
      throw new IllegalStateException("A store cannot be written to while it commits a write");
    }
    WriteAheadLog log = null;
    long lastSequence = 0;
    DiskFullException refusal = null;
    try {
      lockAndAdmit(
          given, keyspace, given != null ? given.userBytes() : (long) key.length + value.length);
      WriteBatch batch = given;
      if (batch == null) {
        batch = reused;
        batch.clear();
        batch.add(kind, keyspace, key, value, expiresAt);
      }
      log = logManager.log();
      lastSequence = commitAdmitted(batch, log, precondition);
    } catch (DiskFullException e) {
      if (given == null || !onlyDeletesRanges(given)) {
        throw e;
      }
      refusal = e;
    } finally {
      if (lock.owner == self) {
        lock.owner = null;
      }
      lock.wakeNext();
    }
    if (refusal != null) {
      fullDisk.deleteRanges(requireNonNull(given), precondition, refusal);
    } else if (durability == Durability.POWER_LOSS) {
      awaitDurable(requireNonNull(log), lastSequence);
    }
  }

  /** Returns, holding the lock, once the active memtable can take the write. */
  private void lockAndAdmit(@Nullable WriteBatch batch, int keyspace, long userBytes) {
    Patience patience = null;
    if (pacer.pauseNanos() > 0) {
      patience = stalls.patience();
      stalls.pause(patience);
    }
    if (!lock.tryAcquire()) {
      patience = patience == null ? stalls.patience() : patience;
      stalls.require(lock.acquire(patience));
    }
    if (!admit(batch, keyspace, userBytes, null)) {
      stall(batch, keyspace, userBytes, patience == null ? stalls.patience() : patience);
    }
  }

  private boolean admit(
      @Nullable WriteBatch batch,
      int keyspace,
      long userBytes,
      MemtableShare.@Nullable Ticket ticket) {
    stalls.checkWritable();
    scheduler.wake(); // Under the lock, since a store does not begin to rest while that is held.
    ReadView view = views.current();
    if (view.active().isFull() && view.memtableCount() < WriteStalls.MAX_MEMTABLES) {
      logManager.rotate();
      view = views.current();
    }
    bytesWanted = view.active().growthFor(userBytes, batch == null ? 1 : batch.count());
    if (bytesWanted > memory.limitBytes() && userBytes > options.budget().bytes() / 4) {
      throw new IllegalArgumentException(
          "The write was not applied: "
              + userBytes
              + " bytes at once are too many for a budget of "
              + options.budget().bytes()
              + ". Up to a quarter of the budget is always accepted");
    }
    return !view.active().isFull()
        && withFullLevel0(view, batch, keyspace) == null
        && !logManager.isPaused()
        && (bytesWanted == 0 || memory.tryReserve(bytesWanted, ticket));
  }

  /** Lets go of the lock, since making room may need it, and returns holding it again. */
  private void stall(@Nullable WriteBatch batch, int keyspace, long userBytes, Patience patience) {
    WriteStalls.Writer writer =
        new WriteStalls.Writer() {
          private long ownBytesWanted = bytesWanted;

          @Override
          public @Nullable LiveKeyspace fullKeyspace(ReadView view) {
            return withFullLevel0(view, batch, keyspace);
          }

          @Override
          public long bytesWanted() {
            return ownBytesWanted;
          }

          @Override
          public boolean retry(MemtableShare.Ticket ticket) {
            stalls.require(lock.acquire(patience));
            if (admit(batch, keyspace, userBytes, ticket)) {
              return true;
            }
            ownBytesWanted = bytesWanted;
            lock.release();
            return false;
          }
        };
    lock.release();
    stalls.stop(writer, patience);
  }

  /** Returns the batch's last sequence number. */
  private long commitAdmitted(WriteBatch batch, WriteAheadLog log, Runnable precondition) {
    ReadView view = views.current();
    Memtable memtable = view.active();
    long heldBefore = memtable.heldBytes();
    long lastSequence = memtable.lastSequence() + batch.count();
    try {
      stalls.checkWritable();
      precondition.run();
      batch.setFirstSequence(memtable.lastSequence() + 1);
      long usedBefore = memtable.usedBytes();
      logAndApply(batch, log, view, lastSequence);
      counters.userBytes.add(batch.userBytes());
      chargePacer(view, memtable.usedBytes() - usedBefore);
      return lastSequence;
    } finally {
      if (bytesWanted != 0 || memtable.heldBytes() != heldBefore) {
        memory.setActive(memtable.heldBytes()); // In place of the reservation.
      }
    }
  }

  private void logAndApply(WriteBatch batch, WriteAheadLog log, ReadView view, long lastSequence) {
    boolean begun = false;
    boolean isLogged = false;
    try {
      if (options.hasLog()) {
        log.prepare(batch);
        begun = true;
        log.append(batch, lastSequence);
      } else {
        logManager.flushSpace.hold(view, batch.length());
      }
      begun = true;
      isLogged = true;
      apply(batch, view);
      view.active().publish(lastSequence);
    } catch (Throwable e) {
      boolean leftNoTrace = e instanceof StoreException ? !isLogged : e instanceof Error && !begun;
      if (!leftNoTrace) {
        // The batch may be in the log but will never be visible here: only a new log ends the
        // doubt.
        health.outage = health.outage == null ? e : health.outage;
        health.beginOutage(e);
      }
      throw begun && !leftNoTrace ? Failures.outcomeUnknown(e) : Failures.notApplied(e);
    } finally {
      writes.release();
    }
  }

  private void apply(WriteBatch batch, ReadView view) {
    writes.open(batch);
    while (writes.next()) {
      view.active().add(writes);
      LiveKeyspace keyspace = view.tables().keyspace(writes.keyspace());
      if (keyspace != null) {
        keyspace.noteWrite(writes);
      }
    }
  }

  private void chargePacer(ReadView view, long bytes) {
    if (pacer.count(bytes)) {
      long frozenBytes = 0;
      for (int age = 1; age < view.memtableCount(); age++) {
        frozenBytes += view.memtable(age).usedBytes();
      }
      pacer.adjust(view.version().flushed().lastSequence(), view.active().usedBytes(), frozenBytes);
    }
  }

  private void awaitDurable(WriteAheadLog log, long sequence) {
    if (options.hasLog()) {
      logManager.awaitDurable(log, sequence);
      return;
    }
    try {
      lifecycle.run(logManager::flush);
    } catch (RuntimeException e) {
      throw Failures.outcomeUnknown(e);
    }
  }

  /**
   * A full level 0 stops only the writes to its own keyspace. While one is full, this reads the
   * batch.
   */
  private static @Nullable LiveKeyspace withFullLevel0(
      ReadView view, @Nullable WriteBatch batch, int keyspace) {
    LiveVersion tables = view.tables();
    if (!tables.hasFullLevel0()) {
      return null;
    }
    int id = keyspace;
    if (batch != null) {
      for (BatchReader write = read(batch); write.next(); ) {
        id = write.keyspace();
        if (tables.hasFullLevel0(id)) {
          break;
        }
      }
    }
    return tables.hasFullLevel0(id) ? tables.keyspace(id) : null;
  }

  private static boolean onlyDeletesRanges(WriteBatch batch) {
    for (BatchReader write = read(batch); write.next(); ) {
      if (write.kind() != Kind.DELETE_RANGE) {
        return false;
      }
    }
    return true;
  }

  private static BatchReader read(WriteBatch batch) {
    batch.setFirstSequence(1); // The reader takes only numbered writes.
    BatchReader reader = new BatchReader();
    reader.open(batch);
    return reader;
  }
}
