package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.observe.Stats;
import dev.varve.options.ReadMode;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DefaultsTest {
  @TempDir Path folder;

  @Test
  void tablesAreCompressedAndFiltered() {
    try (Store store = Store.open(folder)) {
      Keyspace rows = store.keyspace("rows");
      for (int number = 0; number < 4000; number += 2) {
        rows.put(key(number), value(number, 1, 1000));
      }
      store.flush();
      for (int number = 1; number < 4000; number += 2) {
        assertThat(rows.contains(key(number))).isFalse();
      }

      Stats stats = store.stats();
      assertThat(stats.flushBytesWritten()).isLessThan(stats.userBytesWritten() * 3 / 4);
      assertThat(stats.cacheHits() + stats.cacheMisses()).isLessThan(100);
      assertThat(stats.readMode()).isEqualTo(ReadMode.BUFFERED);
    }
  }

  @Test
  void storesThatNameNoBudgetShareOne() {
    try (Store idle = Store.open(folder.resolve("idle"));
        Store busy = Store.open(folder.resolve("busy"))) {
      busy.keyspace("rows").put(key(1), new byte[8 << 20]);

      assertThat(idle.stats().budgetBytes()).isEqualTo(256 << 20);
      assertThat(idle.stats().memoryBytes()).isGreaterThan(8 << 20);
    }
  }

  @Test
  void theLogIsSyncedInTheBackground() throws InterruptedException {
    SimulatedFileSystem disk = new SimulatedFileSystem(1);
    try (TightBudget budget = new TightBudget(disk);
        Store store = budget.open(folder)) {
      store.keyspace("rows").put(key(1), value(1, 1, 0));
      while (store.stats().logSyncs() == 0) {
        Thread.sleep(20);
      }

      try (TightBudget rebooted = new TightBudget(disk.afterPowerLoss(Survival.NONE));
          Store recovered = rebooted.open(folder)) {
        assertThat(Rows.versions(recovered.keyspace("rows"))).containsOnlyKeys(1L);
      }
    }
  }

  @Test
  void noArrayIsSharedWithTheCaller() {
    try (Store store = Store.open(folder)) {
      Keyspace rows = store.keyspace("rows");
      byte[] key = key(1);
      byte[] value = value(1, 1, 100);
      Batch batch = new Batch().put(rows, key, value);
      Arrays.fill(key, (byte) 7);
      Arrays.fill(value, (byte) 7);
      store.write(batch);
      Arrays.fill(rows.get(key(1)), (byte) 7);

      assertThat(Rows.versions(rows)).containsOnlyKeys(1L);
    }
  }
}
