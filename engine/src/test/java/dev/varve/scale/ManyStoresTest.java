package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Stores that share a budget cost what they hold, and nothing while they are idle. */
@TinyStores
class ManyStoresTest {
  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private final Environment environment =
      new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1 << 20);
  private final List<Store> stores = new ArrayList<>();
  private Options options = Options.defaults().withBudget(Budget.ofBytes(16 << 20));

  @AfterEach
  void close() {
    stores.forEach(Store::close);
  }

  @Test
  void aThousandStoresWithAFewRowsEachNeedNoFlush() {
    options = options.withBudget(Budget.ofBytes(256 << 20));
    List<Keyspace> all =
        IntStream.range(0, 1000).mapToObj(it -> open("/" + it, options).keyspace("rows")).toList();
    for (int row = 0; row < 50; row++) {
      for (Keyspace rows : all) {
        rows.put(key(row), value(row, 1, 1000));
      }
    }
    scheduler.runUntilIdle();
    assertThat(stores)
        .allMatch(store -> store.stats().flushBytesWritten() + store.stats().stalls() == 0);
    assertThat(stores.getFirst().stats().memoryBytes()).isLessThan(2 * 1000 * 50 * 1000);
  }

  @Test
  void anIdleStoreRestsUntilAWriteThatItThenSyncs() {
    Keyspace rows = open("/store", options).keyspace("rows");
    for (int row = 0; row < 3; row++) {
      pass(4);
      assertThat(scheduler.allRest()).isTrue();
      pass(3600);
      assertThat(rows.get(key(row))).isNull();
      assertThat(scheduler.allRest()).isTrue();

      long syncs = stores.getFirst().stats().logSyncs();
      pass(2);
      rows.put(key(row), value(row, 1, 20));
      pass(1);
      assertThat(stores.getFirst().stats().logSyncs()).isEqualTo(syncs + 1);
    }
  }

  @Test
  void aRestingStoreFreesWhatASnapshotHeldOnceThatCloses() {
    Store store = open("/store", options);
    Keyspace rows = store.keyspace("rows");
    rows.put(key(1), value(1, 1, 10_000));
    try (Snapshot _ = store.snapshot()) {
      rows.delete(key(1));
      store.flush();
      pass(600);
      assertThat(scheduler.allRest()).isTrue();
    }
    scheduler.runUntilIdle();
    assertThat(store.stats().levels()).isEmpty();
  }

  @Test
  void whatReadOnlyStoresReplayLeavesTheWritersTheirShare() {
    for (int i = 0; i < 4; i++) {
      try (Store writer = Seams.open(Path.of("/" + i), options, environment)) {
        writer.keyspace("rows").put(key(1), value(1, 1, 1 << 21));
        for (Path file : files.disk().files()) {
          if (file.startsWith("/" + i)) {
            files
                .disk()
                .write(Path.of("/copy" + i).resolve(file.getFileName()), files.disk().read(file));
          }
        }
      }
      assertThat(open("/copy" + i, options.readOnly()).stats().memtableBytes())
          .isGreaterThan(1 << 21);
    }
    Store store = open("/store", options);
    for (int row = 0; row < 2000; row++) {
      store.keyspace("rows").put(key(row), value(row, 1, 1000));
    }
    assertThat(store.stats().flushBytesWritten() + store.stats().stalls()).isZero();
  }

  private void pass(int seconds) {
    for (int tick = 0; tick < 4 * seconds; tick++) {
      scheduler.advance(Duration.ofMillis(250));
      scheduler.runUntilIdle();
    }
  }

  private Store open(String path, Options own) {
    stores.add(Seams.open(Path.of(path), own, environment));
    return stores.getLast();
  }
}
