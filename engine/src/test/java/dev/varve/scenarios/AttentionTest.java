package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.options.KeyspaceOptions;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What the figures tell an operator about space. */
class AttentionTest extends Scenario {
  private static final int ROWS_IN_A_FLUSH = 6000;

  @Test
  void newRowsAboveTheDeepestLevelAreNoWaste() {
    open(options.withKeyspace(ROWS, KeyspaceOptions.parse("automatic-compaction=false")));
    write(0);
    rows.compact(Range.all());
    for (int flush = 1; flush < 4; flush++) {
      write(flush);
    }

    assertThat(rows.stats().diskBytes()).isGreaterThan(64 << 20);
    assertThat(rows.stats().needsAttention()).noneMatch(it -> it.contains("times the space"));
  }

  @Test
  void rowsThatOnlyASnapshotKeepsAre() {
    open(options);
    for (int flush = 0; flush < 4; flush++) {
      write(flush);
    }
    try (Snapshot _ = store.snapshot()) {
      writeEach(4 * ROWS_IN_A_FLUSH, (batch, row) -> batch.put(rows, key(row), key(0)));
      rows.compact(Range.all());

      assertThat(rows.stats().needsAttention()).anyMatch(it -> it.contains("times the space"));
    }
  }

  private void write(int flush) {
    Random random = new Random(flush);
    byte[] value = new byte[3000];
    for (int row = 0; row < ROWS_IN_A_FLUSH; row++) {
      random.nextBytes(value);
      rows.put(key(4 * row + flush), value);
    }
    store.flush();
  }
}
