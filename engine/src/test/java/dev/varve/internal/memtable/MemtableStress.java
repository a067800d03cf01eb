package dev.varve.internal.memtable;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PagePool;
import dev.varve.testing.RecycledSlabs;
import dev.varve.testing.Rows;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Readers find every older key while the writer shifts the slots of their leaf, and splits it. */
public final class MemtableStress {
  /** The even keys are there at the start, and nearly fill a leaf of 32. */
  private static final int OLD_KEYS = 28;

  private static final int NEW_KEYS = 8;

  private MemtableStress() {}

  private static final class Subject {
    final PagePool pool = RecycledSlabs.newPool();
    final Memtable memtable = new Memtable(pool, 1 << 20, 0, 0);
    final BatchReader newKeys;
    final long firstSequence;
    final MemtableCursor cursor = new MemtableCursor();

    /** It writes each old key so many times. */
    Subject(int versions, int valueBytes) {
      for (int version = 0; version < versions; version++) {
        add(writes(0, OLD_KEYS, 1 + (long) version * OLD_KEYS, valueBytes));
      }
      firstSequence = 1 + (versions - 1L) * OLD_KEYS;
      newKeys = writes(1, NEW_KEYS, firstSequence + OLD_KEYS, 0);
      cursor.open(memtable.tree(0));
    }

    void add(BatchReader writes) {
      while (writes.next()) {
        memtable.add(writes);
        memtable.publish(writes.sequence());
      }
    }

    /** Whether the cursor is on the old key at that place. */
    boolean isOn(int place) {
      return cursor.sequence() == firstSequence + place;
    }

    boolean isOnNewKey() {
      return cursor.sequence() >= firstSequence + OLD_KEYS;
    }

    private static BatchReader writes(int firstKey, int count, long firstSequence, int valueBytes) {
      WriteBatch batch = new WriteBatch();
      for (int i = 0; i < count; i++) {
        batch.add(
            Kind.PUT,
            0,
            ByteForm.ARRAY,
            Rows.key(firstKey + 2L * i),
            new byte[valueBytes],
            Expiry.NEVER);
      }
      batch.setFirstSequence(firstSequence);
      BatchReader writes = new BatchReader();
      writes.open(batch);
      return writes;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "All are found")
  @Outcome(expect = FORBIDDEN, desc = "So many are missed, or taken for another")
  public static class FindDuringInserts {
    private final Subject subject = new Subject(1, 0);

    @Actor
    public void insert() {
      subject.add(subject.newKeys);
    }

    @Actor
    public void find(I_Result wrong) {
      for (int place = 0; place < OLD_KEYS; place++) {
        wrong.r1 +=
            subject.cursor.find(Key.of(Rows.key(2L * place))) && subject.isOn(place) ? 0 : 1;
      }
    }

    @Arbiter
    public void close() {
      subject.pool.close();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "A hint leads to its own key or to none")
  @Outcome(expect = FORBIDDEN, desc = "One leads to another key or version, or there are no hints")
  public static class FollowHintsDuringInserts {
    /** Enough overwrites for every old key to have a hint. */
    private final Subject subject = new Subject(3, 1000);

    @Actor
    public void insert() {
      subject.add(subject.newKeys);
    }

    @Actor
    public void find(ZZ_Result isRight) {
      isRight.r1 = true;
      for (int place = 0; place < OLD_KEYS; place++) {
        isRight.r1 &= !follow(place) || subject.isOn(place);
      }
    }

    /** The first key has not moved, so its hint holds once the leaf is at rest. */
    @Arbiter
    public void close(ZZ_Result isRight) {
      isRight.r2 = follow(0);
      subject.pool.close();
    }

    private boolean follow(int place) {
      Key key = Key.of(Rows.key(2L * place));
      return subject.cursor.findByHint(subject.memtable.tree(0), key, KeyHash.of(key));
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Each comes once and in order, both ways")
  @Outcome(expect = FORBIDDEN, desc = "A key is skipped or repeated")
  public static class ScanDuringInserts {
    private final Subject subject = new Subject(1, 0);

    @Actor
    public void insert() {
      subject.add(subject.newKeys);
    }

    @Actor
    public void scan(ZZ_Result isRight) {
      MemtableCursor cursor = subject.cursor;
      int place = 0;
      isRight.r1 = true;
      for (boolean onKey = cursor.seek(Key.START); onKey; onKey = cursor.next()) {
        isRight.r1 &= subject.isOnNewKey() || subject.isOn(place++);
      }
      isRight.r1 &= place == OLD_KEYS;
      isRight.r2 = true;
      for (boolean onKey = cursor.seekBefore(Key.END); onKey; onKey = cursor.previous()) {
        isRight.r2 &= subject.isOnNewKey() || subject.isOn(--place);
      }
      isRight.r2 &= place == 0;
    }

    @Arbiter
    public void close() {
      subject.pool.close();
    }
  }
}
