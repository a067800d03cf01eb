package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** While a store closes, each call gives right data or says that the store is closed. */
class CloseRaceTest {
  private static final int KEYS = 500;

  @TempDir Path folder;

  @Test
  void closesUnderReadersAndWriters() {
    Crowd.forEachSeed(20, 0.04, this::race);
  }

  private void race(long seed) throws Exception {
    Path directory = Files.createTempDirectory(folder, "");
    Options options =
        Churn.options(seed)
            .withDurability(List.of(Durability.values()).get((int) (seed % 2)))
            .withTuning(Tuning.defaults().withWriteBufferBytes(128 << 10));
    try (TightBudget budget = Churn.budget(seed)) {
      Registers registers;
      try (Store filling =
          budget.open(directory, options.withDurability(Durability.PROCESS_CRASH))) {
        Keyspace fixed = filling.keyspace("fixed");
        for (int number = 0; number < KEYS; number++) {
          fixed.put(Rows.key(number), Rows.value(number, 1, 300));
        }
      }
      try (Store store = budget.open(directory, options)) {
        Keyspace fixed = store.keyspace("fixed");
        registers = new Registers(store.keyspace(Churn.KEYSPACE), KEYS);
        CountDownLatch busy = new CountDownLatch(7);
        new Crowd(seed)
            .repeat(2, 1, untilClosed(busy, registers::read))
            .repeat(2, 1, untilClosed(busy, _ -> assertThat(Rows.versions(fixed)).hasSize(KEYS)))
            .repeat(2, 1, untilClosed(busy, registers::write))
            .repeat(1, 1, untilClosed(busy, random -> maintain(store, random)))
            .repeat(
                2,
                1,
                random -> {
                  busy.await();
                  LockSupport.parkNanos(random.nextLong(20_000_000));
                  store.close();
                  // Whichever of two closes returns, the store is closed by then.
                  assertThatIllegalStateException().isThrownBy(() -> fixed.get(Rows.key(0)));
                })
            .run();
      }
      try (Store reopened = budget.open(directory, options)) {
        assertThat(reopened.stats().droppedTailBytes()).isZero();
        registers.checkAll(reopened.keyspace(Churn.KEYSPACE));
      }
    }
  }

  private static void maintain(Store store, RandomGenerator random) {
    switch (random.nextInt(7)) {
      case 0 -> store.flush();
      case 1 -> store.sync();
      case 2 -> store.verify();
      case 3 -> store.awaitCompaction();
      case 4 -> store.keyspace("fixed").compact(Range.all());
      case 5 -> store.keyspace("new " + random.nextInt(100));
      default -> assertThat(store.stats().diskBytes()).isPositive();
    }
  }

  private static Crowd.Step untilClosed(CountDownLatch busy, Crowd.Step step) {
    return random -> {
      busy.countDown();
      assertThatIllegalStateException()
          .isThrownBy(() -> {
            while (true) {
              step.run(random);
            }
          })
          .withMessage("The store is closed");
    };
  }
}
