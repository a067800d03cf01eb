package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.table.TableContext;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The cache misses of different threads do not queue on one lock. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CacheMissTest {
  @TempDir Path folder;

  /** A page takes about 250 of these blocks, and the first 20 gets leave most of one free. */
  @Test
  void missesGoOnWithoutTheSharedLocksUntilAPageIsFull() throws Exception {
    try (TightBudget budget = new TightBudget();
        Store store = budget.open(folder, options(Compression.ZSTD))) {
      Keyspace rows = fill(store, 200);
      for (int row = 0; row < 200; row += 10) {
        assertThat(rows.contains(Rows.key(row))).isTrue();
      }
      TableContext shared = Seams.engine(store).tables;
      long before = store.stats().cacheMisses();
      Thread reader =
          new Thread(() -> {
            for (int row = 1; row < 200; row += 2) {
              Rows.versionOf(row, rows.get(Rows.key(row)));
            }
          });

      List<Object> locks =
          List.of(shared.cache(), shared.descriptors(), shared.pool(), shared.decompressor());
      assertThat(blockerWhileHolding(locks, reader)).isNull();

      reader.join();
      assertThat(store.stats().cacheMisses() - before).isEqualTo(100);
    }
  }

  @Test
  void manyThreadsThatEvictEachOthersBlocksReadRightAndLeaveTheCacheItsPages() throws Exception {
    int count = 30_000;
    try (TightBudget budget = new TightBudget();
        Store store = budget.open(folder, options(Compression.LZ4))) {
      Keyspace rows = fill(store, count);
      Crowd.Step get =
          random -> {
            int row = random.nextInt(count);
            assertThat(Rows.versionOf(row, rows.get(Rows.key(row)))).isOne();
          };
      new Crowd(1).repeat(1, count, get).run();
      long cached = store.stats().cacheBytes();

      new Crowd(2).repeat(300, 100, get).run();
      new Crowd(3).repeat(1, count, get).run();

      assertThat(store.stats().cacheBytes()).isGreaterThanOrEqualTo(cached);
      assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
    }
  }

  /** Runs a thread, and returns the lock that it first waits for; null if it ends. */
  private static String blockerWhileHolding(List<Object> locks, Thread thread)
      throws InterruptedException {
    if (!locks.isEmpty()) {
      synchronized (locks.getFirst()) {
        return blockerWhileHolding(locks.subList(1, locks.size()), thread);
      }
    }
    for (thread.start(); thread.isAlive(); Thread.sleep(1)) {
      ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId());
      if (info != null
          && info.getLockOwnerId() == Thread.currentThread().threadId()
          && info.getLockName().startsWith("dev.varve")) {
        return info.getLockName();
      }
    }
    return null;
  }

  private static Options options(Compression compression) {
    return Options.defaults()
        .withTuning(Tuning.defaults().withBlockBytes(512))
        .withKeyspace("rows", KeyspaceOptions.defaults().withCompression(compression));
  }

  private static Keyspace fill(Store store, int count) {
    Keyspace rows = store.keyspace("rows");
    for (int row = 0; row < count; row++) {
      rows.put(Rows.key(row), Rows.value(row, 1, 1000));
    }
    store.flush();
    store.awaitCompaction();
    return rows;
  }
}
