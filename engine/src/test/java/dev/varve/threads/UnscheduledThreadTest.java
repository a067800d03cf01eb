package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A thread that gets no processor in the middle of a call holds up no other for good. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UnscheduledThreadTest {
  private static final byte[] KEY = Rows.key(1);

  private final SimulatedFileSystem disk = new SimulatedFileSystem(1);
  private final CompletableFuture<Void> held = new CompletableFuture<>();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();

  @ParameterizedTest
  @EnumSource(names = {"OPEN", "READ"})
  void theFirstReadOfATableKeepsNoOtherWaiting(Operation.Kind kind) throws Exception {
    try (Store store = open()) {
      store.keyspace("rows").put(KEY, KEY);
      store.flush();
    }
    try (Store store = open()) {
      Keyspace rows = store.keyspace("rows");
      FutureTask<byte[]> first = new FutureTask<>(() -> rows.get(KEY));
      FutureTask<byte[]> second = new FutureTask<>(() -> rows.get(KEY));
      try {
        startAndHold(new Thread(first), kind);
        Thread other = Thread.ofPlatform().start(second);
        while (other.isAlive()) {
          assertThat(isBlockedOnATable(other)).isFalse();
          Thread.sleep(1);
        }
      } finally {
        resumed.complete(null);
      }
      assertThat(List.of(first.get(), second.get())).containsOnly(KEY);
    }
    disk.assertClean();
  }

  @Test
  void readsAreRefusedOnceACloseHasBegun() throws Exception {
    Store store = open();
    Keyspace rows = store.keyspace("rows");
    rows.put(KEY, KEY);
    rows.put(Rows.key(2), KEY);
    Cursor cursor = rows.cursor(Range.all());
    assertThat(cursor.next()).isTrue();
    List<Runnable> reads =
        List.of(
            () -> rows.get(KEY),
            () -> rows.get(KEY, new byte[8]),
            () -> rows.contains(KEY),
            () -> rows.getAll(List.of(KEY)),
            cursor::next);
    Thread closer = new Thread(store::close);
    try {
      startAndHold(closer, Operation.Kind.SYNC);
      for (Runnable read : reads) {
        assertThatIllegalStateException().isThrownBy(read::run).withMessage("The store is closed");
      }
    } finally {
      resumed.complete(null);
      closer.join();
    }
  }

  /** Virtual threads that call in a loop, on one carrier, beside one that waits for it. */
  enum Loop {
    GETS(1, rows -> rows.get(KEY)),
    PUTS(1, rows -> rows.put(KEY, KEY)),
    /** One is always ready to run when another parks. */
    GETS_OF_TWO(2, rows -> rows.get(KEY)),
    GETS_OF_TEN(10, rows -> rows.get(KEY)),
    GETS_OF_A_THOUSAND(1000, rows -> rows.get(KEY)),
    /** Those that one pause has woken are still waiting for the carrier when the next begins. */
    GETS_OF_TEN_THOUSAND(10_000, rows -> rows.get(KEY)),
    /** They pass the carrier round among themselves. */
    GETS_AND_YIELDS(50, Loop::getAndYield);

    private static final long MAX_CALLS = 5_000_000;

    private final int threads;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Consumer<Keyspace> call;

    Loop(int threads, Consumer<Keyspace> call) {
      this.threads = threads;
      this.call = call;
    }

    public static void main(String[] arguments) throws Exception {
      Loop loop = valueOf(arguments[0]);
      try (Store store = Store.open(Path.of(arguments[1]))) {
        Keyspace rows = store.keyspace("rows");
        CountDownLatch waiting = new CountDownLatch(1);
        AtomicLong calls = new AtomicLong();
        AtomicLong limit = new AtomicLong(Long.MAX_VALUE);
        List<Thread> threads = new ArrayList<>();
        Runnable calling =
            () -> {
              while (waiting.getCount() > 0 && calls.incrementAndGet() < limit.get()) {
                loop.call.accept(rows);
              }
            };
        Thread.startVirtualThread(
                () -> {
                  for (int i = 0; i < loop.threads; i++) {
                    threads.add(Thread.startVirtualThread(calling));
                  }
                })
            .join();
        while (calls.get() < 10_000 + 1000L * loop.threads) {
          Thread.sleep(1);
        }
        threads.add(Thread.startVirtualThread(waiting::countDown));
        // The limit counts from here, since a busy machine may have delayed this thread.
        limit.set(calls.get() + MAX_CALLS);
        for (Thread thread : threads) {
          thread.join();
        }
        System.out.println(calls.get() < limit.get() ? "ran" : "starved");
      }
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private static void getAndYield(Keyspace rows) {
      rows.get(KEY);
      Thread.yield();
    }
  }

  @ParameterizedTest
  @EnumSource
  void virtualThreadsThatKeepCallingLetOthersRun(Loop loop, @TempDir Path folder) throws Exception {
    List<String> jvm =
        List.of(ChildJvm.NATIVE_ACCESS, "-Djdk.virtualThreadScheduler.parallelism=1");

    assertThat(ChildJvm.run(ChildJvm.command(jvm, Loop.class, loop, folder))).isEqualTo("ran");
  }

  private static boolean isBlockedOnATable(Thread thread) {
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId());
    return info != null
        && info.getThreadState() == Thread.State.BLOCKED
        && info.getLockName().matches("dev\\.varve.*\\.(Table|CachedFile)@.*");
  }

  /** Returns once the thread is in an operation of that kind, where it stays until resumed. */
  private void startAndHold(Thread thread, Operation.Kind kind) {
    disk.setInterceptor(operation -> {
      if (operation.kind() == kind && Thread.currentThread().equals(thread)) {
        held.complete(null);
        resumed.join();
      }
      return Outcome.PROCEED;
    });
    thread.start();
    held.join();
  }

  private Store open() {
    return Seams.open(
        Path.of("/store"),
        Options.defaults().withBudget(Budget.ofBytes(64 << 20)),
        new Environment(disk, Platform.allocator(), ThreadScheduler::new, System::nanoTime, 1024));
  }
}
