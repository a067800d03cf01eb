package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.testing.Crowd;
import dev.varve.testing.TightBudget;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinearizabilityTest {
  @TempDir Path folder;

  @Test
  void holdsWhileTwoStoresOutgrowOneBudget() {
    Crowd.forEachSeed(
        1,
        0.05,
        seed -> {
          Path directory = Files.createTempDirectory(folder, "");
          try (TightBudget budget = new TightBudget();
              Store one = budget.open(directory.resolve("one"), Churn.options(seed));
              Store other = budget.open(directory.resolve("other"))) {
            Crowd crowd = new Crowd(seed);
            for (Store store : new Store[] {one, other}) {
              int keys = 20_000;
              Registers registers = new Registers(store.keyspace(Churn.KEYSPACE), keys);
              for (int number = 0; number < keys; number++) {
                registers.write(number, 700);
              }
              crowd.repeat(2, 8000, registers::write).repeat(2, 30_000, registers::read);
            }
            crowd.run();
            // With odd seeds the first store's values are separated, and so pass the cache by.
            assertThat((seed % 2 == 0 ? one : other).stats().cacheMisses()).isGreaterThan(1000);
            assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
          }
        });
  }

  /** Small new rows keep the writer splitting the very nodes that the readers are in. */
  @Test
  void holdsWhileTheMemtableSplits() {
    Crowd.forEachSeed(
        3,
        0.02,
        seed -> {
          try (Store store =
              Store.open(Files.createTempDirectory(folder, ""), Options.defaults())) {
            for (int round = 0; round < 10; round++) {
              int keys = 3000;
              Registers registers = new Registers(store.keyspace("round " + round), keys);
              new Crowd(seed + round)
                  .repeat(1, keys, random -> registers.write(random.nextInt(keys), 0))
                  .meanwhile(2, registers::read)
                  .run();
            }
          }
        });
  }
}
