package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.spi.Merger;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads that lose their carrier half way get it back, however busy other virtual threads are. */
@Timeout(120)
class StrandedReadsTest {
  private static final byte[] KEY = Rows.key(1);
  private static final Object MONITOR = new Object();
  private static final int STRANDED = 1000;

  private static final long MAX_CALLS = 5_000_000;

  /** What the busy threads do. */
  enum Work {
    GETS(rows -> rows.get(KEY)),
    PUTS(rows -> rows.put(KEY, KEY));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Consumer<Keyspace> call;

    Work(Consumer<Keyspace> call) {
      this.call = call;
    }
  }

  @ParameterizedTest
  @EnumSource
  void theyEndWhileOthersKeepTheCarrierBusy(Work work, @TempDir Path folder) throws Exception {
    List<String> jvm =
        List.of(ChildJvm.NATIVE_ACCESS, "-Djdk.virtualThreadScheduler.parallelism=1");

    assertThat(ChildJvm.run(ChildJvm.command(jvm, Child.class, work, folder))).isEqualTo("ended");
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws Exception {
      try (Store store = Store.open(Path.of(arguments[1]))) {
        Keyspace merged =
            store.keyspace("merged", KeyspaceOptions.defaults().withMerger(new BlockingMerger()));
        Keyspace rows = store.keyspace("rows");
        merged.merge(KEY, KEY);
        CountDownLatch unfinished = new CountDownLatch(STRANDED);
        CountDownLatch relayEnded = new CountDownLatch(1);
        AtomicLong calls = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        synchronized (MONITOR) {
          for (int i = 0; i < STRANDED; i++) {
            threads.add(
                Thread.startVirtualThread(() -> {
                  merged.get(KEY);
                  unfinished.countDown();
                }));
          }
          while (threads.stream().anyMatch(it -> it.getState() != Thread.State.BLOCKED)) {
            Thread.sleep(1);
          }
          Consumer<Keyspace> call = Work.valueOf(arguments[0]).call;
          startRelay(
              relayEnded,
              () -> {
                call.accept(rows);
                return unfinished.getCount() > 0 && calls.incrementAndGet() < MAX_CALLS;
              });
          while (calls.get() < 10_000) {
            Thread.sleep(1);
          }
        }
        for (Thread thread : threads) {
          thread.join();
        }
        relayEnded.await();
        System.out.println(calls.get() < MAX_CALLS ? "ended" : "starved");
      }
    }

    /**
     * Starts threads that each make one call and start the next. The carrier then always has work
     * in its own queue, as when readers pass a lock or a buffer on, and never looks at another.
     */
    private static void startRelay(CountDownLatch ended, BooleanSupplier call) {
      Thread.startVirtualThread(() -> {
        if (call.getAsBoolean()) {
          startRelay(ended, call);
        } else {
          ended.countDown();
        }
      });
    }
  }

  private static final class BlockingMerger implements Merger {
    @Override
    public String name() {
      return "blocking";
    }

    @Override
    public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
      synchronized (MONITOR) {
        return operands.getLast();
      }
    }
  }
}
