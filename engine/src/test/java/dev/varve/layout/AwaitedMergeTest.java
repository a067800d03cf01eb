package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.background.RunningJobs;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.scheduler.Scheduler.Lane;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which lane helps the other while a caller waits for a merge. */
class AwaitedMergeTest {
  private static final int ROWS = 200;
  private static final Options OPTIONS =
      Options.defaults()
          .withBudget(Budget.ofBytes(32 << 20).withThreads(2))
          .withTuning(
              Tuning.defaults()
                  .withWriteBufferBytes(64 << 10)
                  .withTableBytes(4 << 10)
                  .withBlockBytes(1024))
          .withKeyspace("rows", KeyspaceOptions.defaults().withLayout(Layout.parse("T2,L2")));

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final Environment environment =
      new Environment(
          new SimulatedFileSystem(1), Platform.allocator(), _ -> scheduler, scheduler, 4096);

  @Test
  void theDeepLaneHelpsWithLevel0OnlyWhileSomebodyWaits() {
    try (Store store = Seams.open(Path.of("/store"), OPTIONS, environment)) {
      Compaction merge = startMergeOfLevel0(store);
      scheduler.pause(Lane.LEVEL_0);

      scheduler.runUntilIdle();
      assertThat(merge.hasUntakenParts()).isTrue();

      scheduler.afterEachStep(() -> {
        if (!merge.hasUntakenParts()) {
          scheduler.resume(Lane.LEVEL_0);
        }
      });
      store.awaitCompaction();

      assertThat(Rows.versions(store.keyspace("rows"))).hasSize(ROWS);
      assertThat(store.stats().levels()).singleElement().matches(level -> level.runs() == 1);
    }
  }

  @Test
  void theLaneOfLevel0StaysFreeDuringADeepMerge() {
    try (Store store = Seams.open(Path.of("/store"), OPTIONS, environment)) {
      writeRun(store, 0);
      store.awaitCompaction();
      List<Boolean> shallowLaneWorked = new ArrayList<>();
      scheduler.afterEachStep(() -> {
        if (running(store).stream().anyMatch(Compaction::hasUntakenParts)) {
          scheduler.afterEachStep(() -> {});
          shallowLaneWorked.add(scheduler.step(Lane.LEVEL_0));
        }
      });

      store.keyspace("rows").compact(Range.all());

      assertThat(shallowLaneWorked).containsExactly(false);
    }
  }

  private static List<Compaction> running(Store store) {
    return RunningJobs.of(Seams.engine(store).writeSide().backlog());
  }

  private Compaction startMergeOfLevel0(Store store) {
    writeRun(store, 0);
    store.awaitCompaction();
    scheduler.pause(Lane.LEVEL_0);
    writeRun(store, 1);
    writeRun(store, 2);
    scheduler.resume(Lane.LEVEL_0);
    while (running(store).isEmpty()) {
      assertThat(scheduler.stepAny()).isTrue();
    }
    return running(store).getFirst();
  }

  private static void writeRun(Store store, int version) {
    Keyspace rows = store.keyspace("rows");
    for (int row = 0; row < ROWS; row++) {
      rows.put(Rows.key(row), Rows.value(row, version, 200));
    }
    store.flush();
  }
}
