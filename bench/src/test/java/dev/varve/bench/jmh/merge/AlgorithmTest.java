package dev.varve.bench.jmh.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.bench.count.CountingLoader;
import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.entry.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AlgorithmTest {
  @ParameterizedTest
  @EnumSource
  void walksAsASortedSetDoes(Algorithm algorithm) {
    SplittableRandom random = new SplittableRandom(1);
    int rows = 60;
    for (int runs = 1; runs <= 9; runs++) {
      // Runs end at different keys, so the merge also has to shrink.
      Map<Integer, List<Key>> byRun = new TreeMap<>();
      TreeSet<Key> all = new TreeSet<>();
      for (int row = 0; row < rows; row += 2) {
        Key key = KeyShape.DECIMAL.key(row, rows);
        byRun.computeIfAbsent(random.nextInt(runs), _ -> new ArrayList<>()).add(key);
        all.add(key);
      }
      try (OffHeap memory = new OffHeap()) {
        Merge merge = algorithm.merge(byRun.values().stream().map(memory::memtableOf).toList());
        for (int row = 0; row < rows; row++) {
          Key target = KeyShape.DECIMAL.key(row, rows);
          List<Key> walked = new ArrayList<>();
          for (boolean onKey = merge.seek(target); onKey; onKey = merge.next()) {
            walked.add(merge.key().copy());
          }
          assertThat(walked).isEqualTo(List.copyOf(all.tailSet(target)));
        }
      }
    }
  }

  /** The published figures for 7 runs at a fanout of 10. */
  @ParameterizedTest
  @CsvSource({"LINEAR, 6", "HEAP_ROOT_MEMO, 1.55", "HEAP_FULL_MEMO, 1.38"})
  void referencesMakeTheComparisonsOfTheModel(Algorithm algorithm, double perRow) {
    assertThat(comparisonsPerRow(algorithm)).isCloseTo(perRow, within(0.03));
  }

  @Test
  void theEngineMakesNoMoreThanTheBestHeap() {
    assertThat(comparisonsPerRow(Algorithm.VARVE)).isBetween(1.0, 1.38);
  }

  private static double comparisonsPerRow(Algorithm algorithm) {
    return CountingLoader.run(new MergeCount(algorithm, 7, 10, 20_000, false));
  }
}
