package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.background.RunningJobs;
import dev.varve.internal.policy.Ladder;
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
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One store keeps 32 threads of a lane busy. Each round gives every worker one step. */
@TinyStores
class ParallelWorkTest {
  private static final int THREADS = 32;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final SimulatedFileSystem files = new SimulatedFileSystem(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void aFlushIsSharedByKeyspaceAndByKeyRange(int keyspaces) {
    try (Store store = open(Tuning.defaults().withTableBytes(256 << 10), "leveled")) {
      List<Keyspace> all =
          IntStream.range(0, keyspaces).mapToObj(it -> store.keyspace("rows" + it)).toList();
      int rows = 30_000;
      for (int row = 0; row < rows; row++) {
        long number = row * 7919L % rows;
        all.get(row % keyspaces).put(key(number), value(number, 1, 500));
      }
      Seams.engine(store).logManager().rotate();

      assertThat(busiestRounds(Lane.FLUSH)).filteredOn(it -> it == THREADS).hasSizeGreaterThan(2);
      assertThat(store.stats().levels()).hasSize(keyspaces).allMatch(level -> level.runs() == 1);
      assertThat(all.stream().mapToInt(it -> Rows.versions(it).size()).sum()).isEqualTo(rows);
    }
  }

  /** Jobs start only for what a level owes, so it is filled far above its capacity. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void jobsOnOtherKeysOfOneLevelRunSideBySide(int seed) {
    Tuning tuning =
        Tuning.defaults()
            .withWriteBufferBytes(256 << 10)
            .withTableBytes(4 << 10)
            .withBlockBytes(1024);
    try (Store store = open(tuning, "T2,L4+,L4")) {
      Keyspace rows = store.keyspace("rows");
      Random random = new Random(seed);
      Map<Long, Long> model = new TreeMap<>();
      for (long write = 0; write < 35_000; write++) {
        long number = random.nextInt(25_000);
        rows.put(key(number), value(number, write, 100));
        model.put(number, write);
        if (write == 25_000) {
          rows.compact(Range.all());
          scheduler.pause(Lane.COMPACTION);
        }
      }
      store.flush();
      scheduler.runUntilIdle();
      scheduler.resume(Lane.COMPACTION);
      scheduler.step(Lane.COMPACTION);

      assertThat(RunningJobs.of(Seams.engine(store).writeSide().backlog()))
          .hasSize(THREADS)
          .allMatch(job -> job.plan().outputLevel() == Ladder.LAST_LEVEL);
      store.awaitCompaction();
      store.verify();
      assertThat(Rows.versions(rows)).isEqualTo(model);
    }
  }

  /** How many workers had something to do in each round, until none has. */
  private List<Integer> busiestRounds(Lane lane) {
    List<Integer> busy = new ArrayList<>();
    do {
      busy.add(scheduler.stepEach(lane));
    } while (busy.getLast() > 0);
    return busy;
  }

  private Store open(Tuning tuning, String layout) {
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(1 << 30).withThreads(THREADS))
            .withTuning(tuning)
            .withKeyspace("rows", KeyspaceOptions.defaults().withLayout(Layout.parse(layout)));
    return Seams.open(
        Path.of("/store"),
        options,
        new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 4096));
  }
}
