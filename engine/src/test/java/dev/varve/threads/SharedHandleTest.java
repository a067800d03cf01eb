package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cursors and batches serve one thread at a time. Breaking that rule must not harm the store. */
class SharedHandleTest {
  private static final int KEYS = 3000;

  @TempDir Path folder;

  @Test
  void aCursorPassesBetweenThreadsWhileItsRowsAreRewritten() {
    Crowd.forEachSeed(
        1,
        0.005,
        seed ->
            withCursor(
                seed,
                (crowd, cursor) -> {
                  AtomicLong expected = new AtomicLong();
                  Crowd.Step takeTurn =
                      _ -> {
                        synchronized (expected) {
                          long number = expected.getAndIncrement();
                          assertThat(cursor.next()).isTrue();
                          assertThat(Rows.numberOf(cursor.key())).isEqualTo(number);
                          assertThat(Rows.versionOf(number, cursor.value())).isOne();
                        }
                      };
                  crowd.repeat(2, KEYS / 4, takeTurn).repeatVirtually(KEYS / 2, 1, takeTurn).run();
                  assertThat(cursor.next()).isFalse();
                }));
  }

  @Test
  void aCursorInTwoThreadsAtOnceGivesWholeValuesOrRefuses() {
    Crowd.forEachSeed(
        1,
        0.01,
        seed ->
            withCursor(
                seed,
                (crowd, cursor) -> {
                  crowd.repeat(3, 30_000, random -> meddle(cursor, random)).run();
                  assertThat(cursor.seek(Rows.key(5))).isTrue();
                  assertThat(Rows.versionOf(5, cursor.value())).isOne();
                }));
  }

  @Test
  void aBatchInTwoThreadsAtOnceWritesOnlyWhatWasPutInIt() {
    Crowd.forEachSeed(
        2,
        0.01,
        seed -> {
          Path directory = Path.of("/store");
          SimulatedFileSystem disk = new SimulatedFileSystem(seed);
          try (TightBudget budget = new TightBudget(disk);
              Store store = budget.open(directory)) {
            Keyspace rows = store.keyspace("rows");
            Batch batch = new Batch();
            new Crowd(seed)
                .repeat(2, 1000, _ -> store.write(batch))
                .meanwhile(
                    2,
                    random -> {
                      int number = random.nextInt(KEYS);
                      if (batch.sizeBytes() > 2000) {
                        batch.clear();
                      }
                      batch.put(rows, Rows.key(number), Rows.value(number, 1, random.nextInt(200)));
                    })
                .run();
            store.write(batch.put(rows, Rows.key(0), Rows.value(0, 1, 0)));
            store.awaitCompaction();
            try (TightBudget afterKill = new TightBudget(disk.copy());
                Store recovered = afterKill.open(directory)) {
              assertThat(Rows.versions(recovered.keyspace("rows"))).isEqualTo(Rows.versions(rows));
            }
            store.verify();
          }
        });
  }

  private interface CursorTrial {
    void run(Crowd crowd, Cursor cursor) throws Exception;
  }

  /** Gives a trial a cursor on version 1 of all rows, and a crowd that is replacing them. */
  private void withCursor(long seed, CursorTrial trial) throws Exception {
    try (TightBudget budget = new TightBudget();
        Store store = budget.open(Files.createTempDirectory(folder, ""), Churn.options(seed))) {
      Keyspace rows = store.keyspace(Churn.KEYSPACE);
      for (int number = 0; number < KEYS; number++) {
        rows.put(Rows.key(number), Rows.value(number, 1, 700));
      }
      try (Cursor cursor = rows.cursor(Range.all())) {
        Crowd.Step rewrite =
            random -> {
              int number = random.nextInt(KEYS);
              rows.put(Rows.key(number), Rows.value(number, 2, 700));
              if (random.nextInt(20) == 0) {
                store.flush();
              }
            };
        trial.run(new Crowd(seed).meanwhile(1, rewrite), cursor);
      }
      assertThat(Rows.versions(rows)).hasSize(KEYS);
      store.verify();
    }
  }

  private static void meddle(Cursor cursor, RandomGenerator random) {
    try {
      switch (random.nextInt(5)) {
        case 0 -> cursor.next();
        case 1 -> cursor.previous();
        case 2 -> cursor.seek(Rows.key(random.nextInt(KEYS)));
        case 3 -> assertThat(Rows.numberOf(cursor.key())).isBetween(0L, KEYS - 1L);
        default -> {
          byte[] value = cursor.value();
          assertThat(Rows.versionOf(ByteBuffer.wrap(value).getLong(), value)).isOne();
        }
      }
    } catch (IllegalStateException refused) {
      assertThat(refused).hasMessageMatching(".*(in use by another thread|not on a row)");
    }
  }
}
