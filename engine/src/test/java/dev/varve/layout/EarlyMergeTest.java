package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A keyspace of a few flushes, whose level 0 takes six. */
class EarlyMergeTest {
  private static final int TOP_RUNS = 6;
  private static final int ROWS_PER_FLUSH = 100;
  private static final int PARTS = 3;

  private final TightBudget budget = new TightBudget(new SimulatedFileSystem(1));
  private final Store store =
      budget.open(
          Path.of("/store"),
          Options.defaults().withTuning(Tuning.defaults().withWriteBufferBytes(64 << 10)));

  @AfterEach
  void close() {
    store.close();
    budget.close();
  }

  @Test
  void oldVersionsStayUnderAThirdOnceAMergeHasMetSome() {
    for (int flush = 0; flush <= 2 * TOP_RUNS; flush++) {
      flushPart(flush % PARTS);
    }

    for (int flush = 0; flush < 2 * TOP_RUNS; flush++) {
      flushPart(flush % PARTS);
      assertThat(topRuns()).isLessThan(2);
    }
  }

  @Test
  void newRowsWaitForAFullLevel() {
    List<Integer> runs = new ArrayList<>();
    for (int part = 0; part < 2 * TOP_RUNS; part++) {
      flushPart(part);
      runs.add(topRuns());
    }

    assertThat(runs).as("before each merge").containsSubsequence(TOP_RUNS - 1, TOP_RUNS - 1);
  }

  /** The parts interleave, so that every flush overlaps all others. */
  private void flushPart(int part) {
    for (long row = 0; row < ROWS_PER_FLUSH; row++) {
      long number = 100 * row + part;
      store.keyspace("rows").put(Rows.key(number), Rows.value(number, 1, 500));
    }
    store.flush();
    store.awaitCompaction();
  }

  private int topRuns() {
    return store.stats().levels().stream()
        .filter(level -> level.level() == 0)
        .mapToInt(level -> level.runs())
        .sum();
  }
}
