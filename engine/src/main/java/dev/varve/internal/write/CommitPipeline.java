package dev.varve.internal.write;

import dev.varve.error.StoreException;
import dev.varve.internal.batch.BatchReader;
import dev.varve.internal.batch.WriteBatch;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.wal.WriteAheadLog;
import dev.varve.options.Durability;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a write through admission, the log and the memtable on the caller's thread. Only the wait
 * for a sync is outside the lock, so that concurrent durable writes share one.
 */
public final class CommitPipeline {
  /** A longer value gets a batch of its own, so that the reused one stays small. */
  private static final int MAX_REUSED_VALUE_BYTES = 64 << 10;

  private final StoreState state;
  private final WriteHead head;
  private final Admission admission;

  // Guarded by the head's lock.
  private final WriteBatch reused = new WriteBatch();
  private final BatchReader writes = new BatchReader();

  public CommitPipeline(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
    this.admission = new Admission(state, head);
  }

  /** Writes one value, or a tombstone if it is null. */
  public void write(int keyspace, byte[] key, byte @Nullable [] value) {
    Limits.checkKey(key.length);
    if (value != null && value.length > MAX_REUSED_VALUE_BYTES) {
      WriteBatch own = new WriteBatch();
      own.put(keyspace, key, value);
      write(own, state.options().durability());
      return;
    }
    long reserved = admission.admit((long) key.length + (value == null ? 0 : value.length), 1);
    try {
      reused.clear();
      if (value == null) {
        reused.delete(keyspace, key);
      } else {
        reused.put(keyspace, key, value);
      }
    } catch (RuntimeException | Error e) {
      unlock(reserved, 0);
      throw e;
    }
    commitAndUnlock(reused, reserved, state.options().durability());
  }

  public void write(WriteBatch batch, Durability durability) {
    if (batch.count() > 0) {
      commitAndUnlock(batch, admission.admit(batch.userBytes(), batch.count()), durability);
      return;
    }
    state.lifecycle().checkOpen();
    if (durability == Durability.POWER_LOSS) {
      state.lifecycle().run(head::sync);
    }
  }

  private void commitAndUnlock(WriteBatch batch, long reserved, Durability durability) {
    WriteAheadLog log = head.log();
    Memtable memtable = state.views().current().active();
    int pagesBefore = memtable.pages();
    long lastSequence = memtable.lastSequence() + batch.count();
    boolean admitted = false;
    try {
      admission.checkWritable();
      admitted = true;
      batch.setFirstSequence(memtable.lastSequence() + 1);
      append(log, batch, lastSequence);
      apply(batch, memtable, lastSequence);
    } finally {
      // After a close the memtable may be freed at any moment, so its size means nothing.
      unlock(reserved, admitted ? memtable.pages() - pagesBefore : 0);
    }
    if (durability == Durability.POWER_LOSS) {
      head.awaitDurable(log, lastSequence);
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

  private void apply(WriteBatch batch, Memtable memtable, long lastSequence) {
    try {
      writes.open(batch);
      while (writes.next()) {
        memtable.add(writes);
      }
      if (writes.sequence() != lastSequence) {
        throw new IllegalStateException("The batch was changed while it was being written");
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
      head.lock.unlock();
    }
  }
}
