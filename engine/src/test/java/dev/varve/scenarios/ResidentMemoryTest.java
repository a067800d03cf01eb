package dev.varve.scenarios;

import static dev.varve.scenarios.Scale.MIB;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versionOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Crowd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The budget holds by the kernel's count. Each case runs in a JVM of its own. */
class ResidentMemoryTest {
  private static final long ALLOWANCE_BYTES = 32 * MIB;

  @ParameterizedTest
  @ValueSource(classes = {SixtyStores.class, LargeValues.class, TinyEntries.class})
  void staysWithinTheBudget(Class<?> program, @TempDir Path folder) throws Exception {
    assumeTrue(Files.exists(ResidentMemory.STATUS), "This system does not report resident memory");
    List<String> jvmOptions = new ArrayList<>(ResidentMemory.JVM_OPTIONS);
    jvmOptions.add("-D" + Scale.FULL + "=" + Scale.isFull());

    Scale.report("%s", ChildJvm.run(ChildJvm.command(jvmOptions, program, folder)));
  }

  private static void assertWithinBudget(String what, ResidentMemory memory, Stats stats)
      throws IOException {
    Scale.report(
        "%s: budget %d MiB, reported %d MiB, resident %d MiB, at the peak %d MiB",
        what,
        stats.budgetBytes() / MIB,
        stats.memoryBytes() / MIB,
        memory.growthBytes() / MIB,
        memory.peakGrowthBytes() / MIB);
    assertThat(memory.peakGrowthBytes()).isLessThanOrEqualTo(stats.budgetBytes() + ALLOWANCE_BYTES);
    assertThat(stats.memoryBytes()).isLessThanOrEqualTo(stats.budgetBytes());
  }

  /** Stores share one budget, and are closed and reopened in turn. */
  static final class SixtyStores {
    private static final int STORES = 60;
    private static final int VALUE_BYTES = 4096;
    private static final int ROWS_PER_VISIT = 64;

    public static void main(String[] args) throws IOException {
      Path folder = Path.of(args[0]);
      ResidentMemory memory = new ResidentMemory(folder.resolve("warm-up"));
      Options options = Options.defaults().withBudget(Budget.ofBytes(128 * MIB));
      Store[] stores = new Store[STORES];
      Arrays.setAll(stores, i -> Store.open(folder.resolve("store" + i), options));
      RandomGenerator random = new SplittableRandom(1);
      int rounds = Scale.of(256, 3072) * (MIB / VALUE_BYTES) / ROWS_PER_VISIT / STORES;
      for (int round = 0; round < rounds; round++) {
        for (Store store : stores) {
          visit(store.keyspace("rows"), round * ROWS_PER_VISIT, random);
        }
        int leaver = random.nextInt(STORES);
        stores[leaver].close();
        stores[leaver] = Store.open(folder.resolve("store" + leaver), options);
      }

      Stats stats = stores[0].stats();
      assertWithinBudget("60 stores", memory, stats);
      assertThat(stats.memoryBytes()).isGreaterThan(stats.budgetBytes() * 9 / 10);
      assertThat((double) stats.memoryBytes() / memory.growthBytes()).isBetween(0.9, 1.1);
      Stream.of(stores).forEach(Store::close);
      assertThat(memory.growthBytes()).as("after the last close").isLessThan(ALLOWANCE_BYTES);
    }

    private static void visit(Keyspace rows, int firstRow, RandomGenerator random) {
      for (int row = firstRow; row < firstRow + ROWS_PER_VISIT; row++) {
        rows.put(key(row), value(row, 1, VALUE_BYTES));
        int earlier = random.nextInt(row + 1);
        versionOf(earlier, rows.get(key(earlier)));
      }
    }
  }

  /** Rows arrive in scattered order, so compaction runs all the time. */
  static final class LargeValues {
    private static final int VALUE_BYTES = 1024;
    private static final long PRIME_STRIDE = 1_000_003;

    public static void main(String[] args) throws Exception {
      Path folder = Path.of(args[0]);
      ResidentMemory memory = new ResidentMemory(folder.resolve("warm-up"));
      Budget budget = Budget.ofBytes(Scale.of(16 * MIB, 64 * MIB));
      int count = (int) (10 * budget.bytes() / VALUE_BYTES);
      Options options =
          Options.defaults()
              .withBudget(budget)
              .withKeyspace("rows", KeyspaceOptions.defaults().withCompression(Compression.NONE));
      try (Store store = Store.open(folder.resolve("store"), options)) {
        Keyspace rows = store.keyspace("rows");
        for (long i = 0; i < count; i++) {
          long row = i * PRIME_STRIDE % count;
          rows.put(key(row), value(row, 1, VALUE_BYTES));
        }
        new Crowd(1)
            .repeat(
                4,
                count / 40,
                random -> {
                  int row = random.nextInt(count);
                  versionOf(row, rows.get(key(row)));
                  rows.put(key(row), value(row, 2, VALUE_BYTES));
                })
            .run();

        assertThat(Scenario.count(rows, Range.all())).isEqualTo(count);
        assertThat(store.stats().diskBytes()).isGreaterThan(10 * budget.bytes());
        assertWithinBudget("Ten times the budget", memory, store.stats());
      }
    }
  }

  /** The filters alone are larger than the budget. The quick form gets there with wider ones. */
  static final class TinyEntries {
    private static final byte[] EMPTY = {};

    public static void main(String[] args) throws Exception {
      Path folder = Path.of(args[0]);
      ResidentMemory memory = new ResidentMemory(folder.resolve("warm-up"));
      Budget budget = Budget.ofBytes(16 * MIB);
      int count = Scale.of(4_400_000, 32_000_000);
      Tuning tuning = Tuning.defaults().withFilterBitsPerKey(Scale.of(32, 10));
      assertThat((long) count * tuning.filterBitsPerKey() / Byte.SIZE)
          .isGreaterThan(budget.bytes());
      Options options = Options.defaults().withBudget(budget).withTuning(tuning);
      try (Store store = Store.open(folder.resolve("store"), options)) {
        Keyspace rows = store.keyspace("rows");
        Batch batch = new Batch();
        for (long row = 0; row < count; row++) {
          batch.put(rows, key(4 * row), EMPTY);
          if ((row + 1) % 1000 == 0) {
            store.write(batch);
            batch.clear();
          }
        }
        new Crowd(1)
            .repeat(
                4,
                Scale.of(5000, 50_000),
                random -> {
                  long number = 4L * random.nextInt(count);
                  assertThat(rows.get(key(number))).isEmpty();
                  assertThat(rows.get(key(number + 1))).isNull();
                  rows.put(key(number + 2), EMPTY);
                })
            .run();

        Stats stats = store.stats();
        assertThat(stats.filterRejections()).isPositive();
        assertThat(stats.diskBytes()).isGreaterThan(Scale.of(1, 10) * budget.bytes());
        assertWithinBudget("Tiny entries, " + stats.diskBytes() / MIB + " MiB", memory, stats);
      }
    }
  }
}
