package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.View;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.Tuning;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Gets that mostly pass through all runs, so that their filters are probed ahead. */
class ManyRunsTest extends Scenario {
  private static final int KEYS = 400_000;
  private static final int WRITES = 60_000;
  private static final int VALUE_BYTES = 400;

  private final SplittableRandom random = new SplittableRandom(1);
  private final NavigableMap<Integer, Integer> versions = new TreeMap<>();

  /** The rows are larger than the cache, so filters that are not pinned come and go. */
  @ParameterizedTest
  @CsvSource({"10, true", "20, true", "20, false"})
  void eachFindsTheNewestVersionThatItMaySee(int runs, boolean pinsFilters) {
    open(Tuning.defaults().withPinnedMetadata(pinsFilters));
    IntStream.range(0, runs / 2).forEach(run -> writeRun(run, WRITES / runs));
    Map<Integer, Integer> earlier = new TreeMap<>(versions);
    try (Snapshot snapshot = store.snapshot()) {
      rows.deleteRange(Range.between(key(1000), key(9000)));
      versions.subMap(1000, 9000).clear();
      IntStream.range(runs / 2, runs).forEach(run -> writeRun(run, WRITES / runs));

      check(rows, versions);
      check(snapshot.view(rows), earlier);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 5, 20})
  void eachFilterCountsOnceForAMissingKey(int runs) {
    open(Tuning.defaults());
    for (int run = 0; run < runs; run++) {
      writeEach(1000, (batch, row) -> batch.put(rows, key(2L * row), key(row)));
      store.flush();
    }

    IntStream.range(0, 999).forEach(row -> assertThat(rows.get(key(2L * row + 1))).isNull());

    Stats stats = store.stats();
    assertThat(stats.filterRejections() + stats.filterFalsePositives()).isEqualTo(999L * runs);
  }

  private void open(Tuning tuning) {
    open(
        options
            .withBudget(Budget.ofBytes(16 * Scale.MIB))
            .withTuning(tuning.withTableBytes(256 << 10).withAutomaticCompaction(false)));
  }

  private void writeRun(int version, int writes) {
    for (int i = 0; i < writes; i++) {
      int row = random.nextInt(KEYS);
      if (i % 10 == 0) {
        rows.delete(key(row));
        versions.remove(row);
      } else {
        rows.put(key(row), value(row, version, VALUE_BYTES));
        versions.put(row, version);
      }
    }
    store.flush();
  }

  private void check(View view, Map<Integer, Integer> expected) {
    for (int i = 0; i < KEYS / 2; i++) {
      int row = random.nextInt(KEYS);
      Integer version = expected.get(row);
      assertThat(view.get(key(row)))
          .isEqualTo(version == null ? null : value(row, version, VALUE_BYTES));
    }
  }
}
