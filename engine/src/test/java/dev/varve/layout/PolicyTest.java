package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.version.Tree;
import dev.varve.options.Layout;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the layouts cost, with the real policy on simulated tables. */
class PolicyTest {
  private static final int FLUSH_ROWS = 50;
  private static final int KEYS = 300 * FLUSH_ROWS;

  private final Random random = new Random(1);

  @Test
  void theHybridWritesFarLessThanLeveledInAboutTheSameSpace() {
    TreeSimulator.Costs leveled = overwrite(loaded(Layout.leveled()));
    TreeSimulator tree = loaded(Layout.hybrid());

    TreeSimulator.Costs hybrid = overwrite(tree);

    assertThat(hybrid.writes()).isLessThan(0.7 * leveled.writes());
    assertThat(hybrid.peakSpace()).isLessThan(1.1 * leveled.space());
    assertThat(hybrid.runs()).isBetween(5.0, 9.0);
    assertThat(tree.largestPlanShare()).isLessThan(0.1);
  }

  /** Prints the figures under "Why this default" in docs/guide/tuning.md. */
  @Test
  void theDefaultWritesLessThanItsNeighbours() {
    double least = printCosts(Layout.hybrid()).writes();

    for (String other : List.of("leveled", "T4,T4,T4,L8+,L8", "T5,T5,T4,L8+,L8", "lazy-leveling")) {
      assertThat(printCosts(Layout.parse(other)).writes()).isGreaterThan(least);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1.2, 2})
  void universalKeepsToItsSpaceBound(double bound) {
    TreeSimulator tree = loaded(Layout.universal(bound));

    overwrite(tree);

    long beneathFirst = IntStream.range(1, Tree.MAX_LEVELS).mapToLong(tree.tree()::bytes).sum();
    assertThat((double) beneathFirst / tree.tree().bytes(Ladder.LAST_LEVEL))
        .isBetween(1 + (bound - 1) / 2, bound);
  }

  @Test
  void orderedKeysAreWrittenOnce() {
    assertThat(loaded(Layout.hybrid()).rowsWritten()).isEqualTo(KEYS);
  }

  @Test
  void aHotRangeCostsLessThanUniformKeys() {
    TreeSimulator.Costs hot =
        loaded(Layout.hybrid())
            .overwrite(
                KEYS, KEYS, () -> random.nextInt(random.nextInt(10) == 0 ? KEYS : KEYS / 50));

    assertThat(hot.writes()).isLessThan(overwrite(loaded(Layout.hybrid())).writes());
  }

  @Test
  void aTreeConvergesOnEachLayoutInTurn() {
    TreeSimulator tree = loaded(Layout.universal());
    for (String text :
        List.of("leveled", "T3,T12x3,T4,L5", "T2,L3+,L3", "lazy-leveling", "T4,L10", "hybrid")) {
      tree.overwrite(KEYS, KEYS / 4, () -> random.nextInt(KEYS));

      tree.switchTo(Layout.parse(text));

      Ladder ladder = tree.shape().ladder();
      for (int level = 0; level < Tree.MAX_LEVELS; level++) {
        Optional<Ladder.Rung> rung = ladder.at(level);
        assertThat(tree.tree().level(level))
            .as("%s level %d", text, level)
            .hasSizeLessThanOrEqualTo(rung.map(it -> it.shape().runs()).orElse(0));
        assertThat((double) tree.tree().bytes(level))
            .isLessThanOrEqualTo(rung.map(Ladder.Rung::capacityBytes).orElse(0.0));
      }
    }
  }

  @Test
  void spreadFilterBitsGiveFewerFalsePositivesForTheSameMemory() {
    Ladder ladder = Ladder.of(Layout.hybrid(), 1, 600);
    double keys = 0;
    double bits = 0;
    double spread = 0;
    double even = 0;
    for (Ladder.Rung rung : ladder.rungs()) {
      double own = OutputFormat.filterBits(ladder, rung.level(), 10);
      keys += rung.meanRuns() * rung.runBytes();
      bits += rung.meanRuns() * rung.runBytes() * own;
      spread += rung.meanRuns() * Math.pow(0.6185, own);
      even += rung.meanRuns() * Math.pow(0.6185, 10);
    }

    assertThat(bits / keys).isBetween(9.9, 10.001);
    assertThat(spread).isLessThan(even / 4);
  }

  private TreeSimulator.Costs printCosts(Layout layout) {
    int keys = 600 * FLUSH_ROWS;
    TreeSimulator tree = new TreeSimulator(layout, FLUSH_ROWS);
    tree.load(keys);
    TreeSimulator.Costs costs = tree.overwrite(keys, 2L * keys, () -> random.nextInt(keys));
    System.out.printf(
        "| `%s` | %.1f | %.2f | %.1f |%n", layout, costs.writes(), costs.space(), costs.runs());
    return costs;
  }

  private static TreeSimulator loaded(Layout layout) {
    TreeSimulator tree = new TreeSimulator(layout, FLUSH_ROWS);
    tree.load(KEYS);
    return tree;
  }

  private TreeSimulator.Costs overwrite(TreeSimulator tree) {
    return tree.overwrite(KEYS, 2L * KEYS, () -> random.nextInt(KEYS));
  }
}
