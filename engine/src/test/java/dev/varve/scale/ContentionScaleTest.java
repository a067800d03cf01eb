package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.errors.Calls;
import dev.varve.internal.read.KeyspaceReader;
import dev.varve.internal.read.OpenTransaction;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.store.Engine;
import dev.varve.testing.ChildJvm;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a call costs after ten times as many writes, of its own key or of others, counted in the
 * engine's calls.
 */
class ContentionScaleTest {
  private static final int SIZE = 2000;

  /** A search may take a few steps more. A walk would take ten times as many. */
  private static final double LIMIT = 2;

  private static final byte[] HOT = key(-2);
  private static final byte[] ONE = key(1);

  /** Each sets a store up for a size, and counts work whose amount does not depend on it. */
  enum Work {
    INCREMENT_AND_GET {
      @Override
      long calls(Store store, int size) {
        Keyspace sums = store.keyspace("sums");
        times(size, _ -> sums.merge(HOT, ONE));
        assertThat(sums.get(HOT)).isEqualTo(key(size));
        return Calls.during(() -> incrementAndGet(sums, size, 100));
      }
    },
    /** The background has folded them. */
    FIRST_GET_AFTER_INCREMENTS {
      @Override
      long calls(Store store, int size) {
        Keyspace sums = store.keyspace("sums");
        int count = size / SIZE * 2048 + 100;
        times(count, _ -> sums.merge(HOT, ONE));
        store.awaitCompaction();
        background.run();
        return Calls.during(() -> assertThat(sums.get(HOT)).isEqualTo(key(count)));
      }
    },
    /** Operands that expire apart cannot be combined, so they are all in the table. */
    INCREMENT_AND_SCAN_OVER_A_TABLE {
      @Override
      long calls(Store store, int size) {
        Keyspace sums = store.keyspace("sums");
        times(size, i -> sums.merge(HOT, ONE, Instant.ofEpochSecond(1L << 40).plusMillis(i)));
        store.flush();
        assertThat(sums.get(HOT)).isEqualTo(key(size));
        return Calls.during(() ->
            times(
                50,
                i -> {
                  sums.merge(HOT, ONE);
                  assertThat(onlyValue(sums, i % 2 == 0)).isEqualTo(size + i + 1L);
                }));
      }
    },
    INCREMENT_AND_GET_IN_ONE_TRANSACTION {
      @Override
      long calls(Store store, int size) {
        return store.transact(_ -> {
          incrementAndGet(store.keyspace("sums"), 0, size);
          return Calls.during(() -> incrementAndGet(store.keyspace("sums"), size, 100));
        });
      }
    },
    COUNTER_AT_A_SNAPSHOT {
      @Override
      long calls(Store store, int size) {
        Keyspace sums = store.keyspace("sums");
        incrementAndGet(sums, 0, size);
        try (Snapshot snapshot = store.snapshot()) {
          incrementAndGet(sums, size, size);
          assertThat(snapshot.view(sums).get(HOT)).isEqualTo(key(size));
          incrementAndGet(sums, 2 * size, 100);
          return Calls.during(() -> assertThat(snapshot.view(sums).get(HOT)).isEqualTo(key(size)));
        }
      }
    },
    /** Each was taken just before a read of the counter. */
    COUNTER_AT_MANY_SNAPSHOTS {
      @Override
      long calls(Store store, int size) {
        Keyspace sums = store.keyspace("sums");
        List<Snapshot> snapshots = new ArrayList<>();
        for (int i = 0; i < size / 200; i++) {
          times(1100, _ -> sums.merge(HOT, ONE));
          snapshots.add(store.snapshot());
          assertThat(sums.get(HOT)).isEqualTo(key(1100L * snapshots.size()));
        }
        IntConsumer read =
            i -> assertThat(snapshots.get(i).view(sums).get(HOT)).isEqualTo(key(1100L * (i + 1)));
        long calls = Calls.during(() -> times(100, i -> read.accept(i * 37 % snapshots.size())));
        snapshots.forEach(Snapshot::close);
        return calls;
      }
    },
    OLD_VERSIONS_IN_THE_MEMTABLE {
      @Override
      long calls(Store store, int size) {
        return readOldVersions(store, size, false);
      }
    },
    OLD_VERSIONS_IN_A_TABLE {
      @Override
      long calls(Store store, int size) {
        return readOldVersions(store, size, true);
      }
    },
    COMMIT_BESIDE_RANGE_DELETES {
      @Override
      long calls(Store store, int size) {
        Keyspace rows = store.keyspace("rows");
        try (Transaction transaction = store.begin()) {
          times(100, i -> transaction.view(rows).get(key(i)));
          times(
              size / 4, i -> rows.deleteRange(Range.between(key(100 + 2L * i), key(101 + 2L * i))));
          return Calls.during(() -> transaction.put(rows, HOT, ONE).commit());
        }
      }
    },
    /** Of a transaction that has read much, beside a few writes that came after its check. */
    CHECK_UNDER_THE_LOCK {
      @Override
      long calls(Store store, int size) {
        Keyspace rows = store.keyspace("rows");
        times(size, i -> rows.put(key(2L * i), ONE));
        Engine engine = Seams.engine(store);
        LiveKeyspace live = engine.views.current().tables().keyspace("rows").orElseThrow();
        long[] calls = {0};
        try (OpenTransaction open = new OpenTransaction(engine.reads)) {
          KeyspaceReader reader =
              new KeyspaceReader(engine.reads, engine.lookups, live)
                  .at(open.point(), open.workspace(live));
          times(size, i -> reader.get(key(2L * i)));
          open.commit(precondition -> {
            times(10, i -> rows.put(key(i * (size / 5L) + 1), ONE));
            rows.deleteRange(Range.between(key(3), key(4)));
            calls[0] = Calls.during(() -> assertThat(precondition.holdsAfter(List.of())).isTrue());
            rows.put(key(size), ONE);
            assertThat(precondition.holdsAfter(List.of())).isFalse();
            return true;
          });
        }
        return calls[0];
      }
    },
    QUEUE_BESIDE_A_PRODUCER {
      @Override
      long calls(Store store, int size) {
        return consume(store, size, 1, _ -> {});
      }
    },
    QUEUE_TEN_JOBS_AT_A_TIME {
      @Override
      long calls(Store store, int size) {
        return consume(store, size, 10, _ -> {});
      }
    },
    QUEUE_AFTER_A_WRITE_OF_ITS_OWN {
      @Override
      long calls(Store store, int size) {
        Keyspace queue = store.keyspace("queue");
        return consume(store, size, 1, it -> it.put(queue, HOT, ONE));
      }
    },
    QUEUE_IN_ONE_TRANSACTION {
      @Override
      long calls(Store store, int size) {
        Keyspace queue = fill(store, size + 200);
        try (Transaction transaction = store.begin()) {
          times(size, job -> take(transaction, queue, job));
          return Calls.during(() -> times(200, job -> take(transaction, queue, size + job)));
        }
      }
    },
    /** Others have taken jobs since it began. */
    QUEUE_FOR_A_SLOW_READER {
      @Override
      long calls(Store store, int size) {
        Keyspace queue = fill(store, size + 200);
        times(size, job -> store.transact(it -> take(it, queue, job)));
        try (Transaction slow = store.begin()) {
          times(100, job -> store.transact(it -> take(it, queue, size + job)));
          return Calls.during(() -> take(slow, queue, size));
        }
      }
    },
    /** The table that holds the newer write also holds all the tombstones. */
    QUEUE_COMMIT_AFTER_A_FLUSH {
      @Override
      long calls(Store store, int size) {
        int taken = 5 * size;
        Keyspace queue = fill(store, taken + 1);
        times(taken, job -> queue.delete(key(job)));
        try (Transaction transaction = store.begin()) {
          take(transaction, queue, taken);
          queue.put(HOT, ONE);
          store.flush();
          return Calls.during(transaction::commit);
        }
      }
    };

    private static Runnable background;

    abstract long calls(Store store, int size);

    public static void main(String[] arguments) {
      for (Work work : values()) {
        for (int size : new int[] {SIZE, 10 * SIZE}) {
          try (PaperStore subject = new PaperStore()) {
            background = subject.scheduler::runUntilIdle;
            System.out.println(work.calls(subject.store, size));
          }
        }
      }
    }

    private static void times(int count, IntConsumer step) {
      IntStream.range(0, count).forEach(step);
    }

    private static void incrementAndGet(Keyspace sums, int before, int count) {
      times(
          count,
          i -> {
            sums.merge(HOT, ONE);
            assertThat(sums.get(HOT)).isEqualTo(key(before + i + 1L));
          });
    }

    private static long onlyValue(View view, boolean forward) {
      try (Cursor cursor = view.cursor(Range.all())) {
        assertThat(forward ? cursor.next() : cursor.previous()).isTrue();
        long value = numberOf(cursor.value());
        assertThat(forward ? cursor.next() : cursor.previous()).isFalse();
        return value;
      }
    }

    /** Each version has a snapshot. Some are read by a get, and by a scan in each direction. */
    private static long readOldVersions(Store store, int size, boolean flushes) {
      Keyspace rows = store.keyspace("rows");
      List<Snapshot> snapshots = new ArrayList<>();
      for (int version = 0; version < size; version++) {
        rows.put(HOT, Arrays.copyOf(key(version), 100));
        snapshots.add(store.snapshot());
      }
      if (flushes) {
        store.flush();
      }
      Runnable reads =
          () -> {
            for (int version = 0; version < size; version += size / 20 + 1) {
              View view = snapshots.get(version).view(rows);
              assertThat(
                      List.of(
                          numberOf(view.get(HOT)), onlyValue(view, true), onlyValue(view, false)))
                  .containsOnly((long) version);
            }
          };
      reads.run(); // The blocks are then cached.
      long calls = Calls.during(reads);
      snapshots.forEach(Snapshot::close);
      return calls;
    }

    private static Keyspace fill(Store store, int jobs) {
      Keyspace queue = store.keyspace("queue");
      times(jobs, job -> queue.put(key(job), ONE));
      store.flush();
      return queue;
    }

    private static Transaction take(Transaction transaction, Keyspace queue, int expected) {
      Entry head = transaction.view(queue).scan(Range.all(), Stream::findFirst).orElseThrow();
      assertThat(head.key()).isEqualTo(key(expected));
      return transaction.delete(queue, head.key());
    }

    /** A producer adds a job during each transaction. Counts the last 200 jobs. */
    private static long consume(Store store, int size, int each, Consumer<Transaction> first) {
      Keyspace queue = fill(store, size + 300);
      IntConsumer takeFrom =
          job -> {
            try (Transaction transaction = store.begin()) {
              first.accept(transaction);
              times(each, i -> take(transaction, queue, job + i));
              queue.put(key(size + 300L + job), ONE);
              transaction.commit();
            }
          };
      times(size / each, i -> takeFrom.accept(i * each));
      return Calls.during(() -> times(200 / each, i -> takeFrom.accept(size + i * each)));
    }
  }

  @Test
  void aCallCostsTheSameAfterTenTimesTheWrites(@TempDir Path folder) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, Calls.jvmOption(folder));
    Iterator<Long> calls =
        ChildJvm.run(ChildJvm.command(jvm, Work.class)).lines().map(Long::valueOf).iterator();

    SoftAssertions.assertSoftly(softly -> {
      for (Work work : Work.values()) {
        long small = calls.next();
        softly
            .assertThat(calls.next())
            .as("%s, after %d", work, small)
            .isBetween(1L, (long) (LIMIT * small));
      }
    });
  }
}
