package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.observe.LevelStats;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AbandonedHandleTest extends OpenStore {
  private static final int HANDLES = 10_000;

  private final Logger logger = Logger.getLogger("dev.varve");
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  @BeforeEach
  void captureWarnings() {
    logger.setFilter(warning -> !warnings.add(warning.getMessage()));
  }

  @AfterEach
  void stopCapturing() {
    logger.setFilter(null);
  }

  @Test
  void spaceReturnsAfterGarbageCollectionAndTheLeakIsReported() throws InterruptedException {
    List<Object> handles = new ArrayList<>();
    for (int number = 0; number < HANDLES; number++) {
      rows.put(key(number), value(number, 1, 100));
      handles.add(number % 2 == 0 ? store.snapshot() : rows.cursor(Range.all()));
    }
    for (int number = 0; number < HANDLES; number++) {
      rows.delete(key(number));
    }
    rows.compact(Range.all());
    assertThat(entriesOnDisk()).isGreaterThanOrEqualTo(HANDLES);
    assertThat(store.stats().openHandles()).isEqualTo(handles.size());

    handles.clear();
    while (store.stats().leakedHandles() < HANDLES || warnings.isEmpty()) {
      System.gc();
      Thread.sleep(300);
    }
    rows.compact(Range.all());

    assertThat(entriesOnDisk()).isZero();
    assertThat(store.stats().openHandles()).isZero();
    assertThat(warnings).anyMatch(warning -> warning.contains("never closed"));
  }

  private long entriesOnDisk() {
    return store.stats().levels().stream().mapToLong(LevelStats::entries).sum();
  }
}
