package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.LevelStats;
import dev.varve.options.Options;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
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

  /** The log is broken too, which must not keep the report from the listener. */
  @Test
  void aTrackedLeakSaysWhatWasOpenedAndWhere() throws InterruptedException {
    logger.setFilter(_ -> {
      throw new OutOfMemoryError("in the logger");
    });
    List<StoreEvent> leaks = new CopyOnWriteArrayList<>();
    StoreListener listener =
        new StoreListener() {
          @Override
          public void onLeak(StoreEvent event) {
            leaks.add(event);
          }
        };
    Options tracking = Options.defaults().withLeakTracking().withListener(listener);
    try (Store tracked = Store.open(folder.resolve("tracked"), tracking)) {
      leakACursorAndASnapshot(tracked);
      while (leaks.size() < 2) {
        System.gc();
        Thread.sleep(100);
      }
    }
    assertThat(leaks)
        .extracting(leak -> leak.description().replaceAll(" never closed.*", ""))
        .containsExactlyInAnyOrder("A cursor was", "A snapshot was");
    for (StoreEvent leak : leaks) {
      assertThat(leak.failure().orElseThrow()).hasStackTraceContaining("leakACursorAndASnapshot");
    }
  }

  private static void leakACursorAndASnapshot(Store store) {
    assertThat(store.keyspace("rows").cursor(Range.all())).isNotNull();
    assertThat(store.snapshot()).isNotNull();
  }

  private long entriesOnDisk() {
    return store.stats().levels().stream().mapToLong(LevelStats::entries).sum();
  }
}
