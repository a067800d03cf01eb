package dev.varve.internal.write;

import dev.varve.error.StoreException;
import dev.varve.internal.batch.BatchReader;
import dev.varve.internal.batch.WriteBatch;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.wal.WriteAheadLog;
import dev.varve.options.Durability;
import java.io.IOException;

/**
 * Takes a write through admission, the log and the memtable on the caller's thread. Only the wait
 * for a sync is outside the lock, so that concurrent durable writes share one.
 */
public final class CommitPipeline {
  /** The precondition of a write that has none. */
  public static final Runnable ALWAYS = () -> {};

  /** A longer value gets a batch of its own, so that the reused one stays small. */
  private static final int MAX_REUSED_VALUE_BYTES = 64 << 10;

  private final StoreState state;
  private final WriteHead head;
  private final Admission admission;

  // Guarded by the write lock.
  private final WriteBatch reused = new WriteBatch();
  private final BatchReader writes = new BatchReader();

  public CommitPipeline(StoreState state, WriteHead head) {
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
    long reserved = admission.admit((long) key.length + value.length, 1);
    try {
      reused.clear();
      reused.add(kind, keyspace, key, value, expiresAt);
    } catch (RuntimeException | Error e) {
      unlock(reserved, 0);
      throw e;
    }
    commitAndUnlock(reused, reserved, state.options().durability(), ALWAYS);
  }

  /** Writes a batch. {@code precondition} runs just before it in the order, and may throw. */
  public void write(WriteBatch batch, Durability durability, Runnable precondition) {
    if (batch.count() > 0) {
      commitAndUnlock(
          batch, admission.admit(batch.userBytes(), batch.count()), durability, precondition);
    } else if (durability == Durability.POWER_LOSS) {
      state.lifecycle().run(head::sync);
    }
  }

  private void commitAndUnlock(
      WriteBatch batch, long reserved, Durability durability, Runnable precondition) {
    WriteAheadLog log = head.log();
    ReadView view = state.views().current();
    Memtable memtable = view.active();
    int pagesBefore = memtable.pages();
    long lastSequence = memtable.lastSequence() + batch.count();
    try {
      admission.checkWritable();
      precondition.run();
      batch.setFirstSequence(memtable.lastSequence() + 1);
      if (state.options().hasLog()) {
        append(log, batch, lastSequence);
      }
      long bytesBefore = memtable.usedBytes();
      apply(batch, view, lastSequence);
      admission.charge(view, memtable.usedBytes() - bytesBefore);
    } finally {
      // After a close the memtable may be freed at any moment.
      unlock(reserved, Math.max(0, memtable.pages() - pagesBefore));
    }
    if (durability == Durability.POWER_LOSS) {
      awaitDurable(log, lastSequence);
    }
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

  private void append(WriteAheadLog log, WriteBatch batch, long lastSequence) {
    boolean begun = false;
    try {
      log.prepare(batch);
      begun = true;
      log.append(batch, lastSequence);
    } catch (StoreException noMemory) {
      throw Failures.notApplied(noMemory);
    } catch (IOException | RuntimeException | Error e) {
      state.health().beginOutage(e);
      throw begun ? Failures.outcomeUnknown(e) : Failures.notApplied(e);
    }
  }

  private void apply(WriteBatch batch, ReadView view, long lastSequence) {
    Memtable memtable = view.active();
    try {
      writes.open(batch);
      while (writes.next()) {
        memtable.add(writes);
        LiveKeyspace keyspace = view.tables().keyspace(writes.keyspace());
        if (keyspace != null) {
          keyspace.noteWrite(writes);
        }
      }

      memtable.publish(lastSequence);
    } catch (RuntimeException | Error e) {
      // The batch is in the log but will never be visible here: only a new log settles that.
      state.health().beginOutage(e);
      throw Failures.outcomeUnknown(e);
    } finally {
      writes.release();
    }
    state.counters().userBytes.add(batch.userBytes());
  }

  private void unlock(long reserved, long taken) {
    try {
      if (reserved != 0 || taken != 0) {
        state.memory().settle(reserved, taken);
      }
    } finally {
      state.writeLock().unlock();
    }
  }
}
