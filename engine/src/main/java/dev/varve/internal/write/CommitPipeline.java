package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.batch.BatchReader;
import dev.varve.internal.batch.WriteBatch;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.wal.WriteAheadLog;
import dev.varve.internal.work.Headroom;
import dev.varve.internal.work.Mutex;
import dev.varve.options.Durability;
import org.jspecify.annotations.Nullable;

/**
 * Takes a write through admission, the log and the memtable on the caller's thread. Only the wait
 * for a sync is outside the lock, so that concurrent durable writes share one.
 */
public final class CommitPipeline {
  /** The precondition of a write that has none. */
  public static final Runnable ALWAYS = () -> {};

  /** A longer value gets a batch of its own, so that the reused one stays small. */
  private static final int MAX_REUSED_VALUE_BYTES = 64 << 10;

  private static final byte[] NO_BYTES = {};

  private final StoreState state;
  private final WriteHead head;
  private final FullDisk fullDisk;
  private final Admission admission;

  // Guarded by the write lock.
  private final WriteBatch reused = new WriteBatch();
  private final BatchReader writes = new BatchReader();

  public CommitPipeline(StoreState state, WriteHead head, FullDisk fullDisk) {
    this.fullDisk = fullDisk;
    this.state = state;
    this.head = head;
    this.admission = new Admission(state, head);
  }

  /** Writes one put, operand or delete. */
  public void write(int kind, int keyspace, byte[] key, byte[] value, long expiresAt) {
    Limits.checkKey(key.length);
    if (value.length > MAX_REUSED_VALUE_BYTES) {
      WriteBatch own = new WriteBatch();
      own.add(kind, keyspace, key, value, expiresAt);
      write(own, state.options().durability(), ALWAYS);
      return;
    }
    commit(null, kind, keyspace, key, value, expiresAt, state.options().durability(), ALWAYS);
  }

  /** Writes a batch. {@code precondition} runs just before it in the order, and may throw. */
  public void write(WriteBatch batch, Durability durability, Runnable precondition) {
    if (batch.count() > 0) {
      commit(batch, 0, 0, NO_BYTES, NO_BYTES, 0, durability, precondition);
    } else if (durability == Durability.POWER_LOSS) {
      state.lifecycle().run(head::sync);
    }
  }

  /** Commits the given batch, or else the one write, which then allocates nothing. */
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
    Mutex lock = state.writeLock();
    Thread self = Thread.currentThread();
    if (lock.owner == self) {
      throw new IllegalStateException("A store cannot be written to while it commits a write");
    }
    WriteAheadLog log = null;
    long lastSequence = 0;
    DiskFullException refusal = null;
    try {
      WriteBatch batch = given;
      if (batch != null) {
        admission.admit(batch.userBytes(), batch.count());
      } else {
        admission.admit((long) key.length + value.length, 1);
        batch = reused;
        batch.clear();
        batch.add(kind, keyspace, key, value, expiresAt);
      }
      log = head.log();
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

  /** Returns the batch's last sequence number. */
  private long commitAdmitted(WriteBatch batch, WriteAheadLog log, Runnable precondition) {
    ReadView view = state.views().current();
    Memtable memtable = view.active();
    int pagesBefore = memtable.pages();
    long lastSequence = memtable.lastSequence() + batch.count();
    try {
      admission.checkWritable();
      precondition.run();
      batch.setFirstSequence(memtable.lastSequence() + 1);
      long bytesBefore = memtable.usedBytes();
      logAndApply(batch, log, view, lastSequence);
      state.counters().userBytes.add(batch.userBytes());
      admission.charge(view, memtable.usedBytes() - bytesBefore);
      return lastSequence;
    } finally {
      admission.settle(memtable, pagesBefore);
    }
  }

  private static boolean onlyDeletesRanges(WriteBatch batch) {
    batch.setFirstSequence(1); // The reader takes only numbered writes.
    BatchReader reader = new BatchReader();
    for (reader.open(batch); reader.next(); ) {
      if (reader.kind() != Kind.DELETE_RANGE) {
        return false;
      }
    }
    return true;
  }

  private void awaitDurable(WriteAheadLog log, long sequence) {
    if (state.options().hasLog()) {
      head.awaitDurable(log, sequence);
      return;
    }
    try {
      state.lifecycle().run(head::flush);
    } catch (RuntimeException e) {
      throw Failures.outcomeUnknown(e);
    }
  }

  private void logAndApply(WriteBatch batch, WriteAheadLog log, ReadView view, long lastSequence) {
    Health health = state.health();
    boolean begun = false;
    boolean isLogged = false;
    try {
      if (state.options().hasLog()) {
        log.prepare(batch);
        begun = true;
        log.append(batch, lastSequence);
      } else {
        head.flushSpace.hold(view, batch.length());
      }
      begun = true;
      isLogged = true;
      apply(batch, view);
      view.active().publish(lastSequence);
    } catch (Throwable e) {
      boolean leftNoTrace = e instanceof StoreException ? !isLogged : e instanceof Error && !begun;
      if (!leftNoTrace) {
        // The batch may be in the log but will never be visible here: only a new log settles that.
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
}
