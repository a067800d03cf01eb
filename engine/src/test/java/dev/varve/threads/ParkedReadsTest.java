package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Virtual threads leave their carriers while the device reads for them. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParkedReadsTest {
  private static final int ROWS = 2000;

  /** A block for each row. */
  private static final int VALUE_BYTES = 9000;

  /** Each poller lets one read be made in place. */
  private static final int POLLERS = Math.ceilDiv(Runtime.getRuntime().availableProcessors(), 4);

  /** Those of the default budget may be left from other tests. */
  private final List<Thread> earlierPollers = allPollers();

  private final SimulatedFileSystem disk = new SimulatedFileSystem(1);
  private final CompletableFuture<Void> device = new CompletableFuture<>();
  private final AtomicInteger onCarriers = new AtomicInteger();
  private final AtomicInteger queued = new AtomicInteger();
  private final List<Thread> readers = new ArrayList<>();
  private final List<Future<Boolean>> wereInterrupted = new ArrayList<>();
  private volatile Outcome ofQueue = Outcome.PROCEED;
  private volatile Outcome ofReads = Outcome.PROCEED;
  private Store store;

  @AfterEach
  void leavesNothingBehind() {
    device.complete(null);
    ofReads = Outcome.PROCEED;
    if (store != null) {
      store.close();
    }
    assertThat(pollerThreads()).isEmpty();
    disk.assertClean();
  }

  @ParameterizedTest
  @CsvSource({"DIRECT, 30", "DIRECT, 300", "BUFFERED, 30", "BUFFERED, 300"})
  void allWaitForTheDeviceAtOnceAndHoldNoMoreCarriers(ReadMode mode, int threads) throws Exception {
    open(mode);
    disk.setPageCacheCold(true);

    startReads(threads);
    awaitAllAtDevice();
    finishReads();

    assertThat(onCarriers.get()).isLessThanOrEqualTo(POLLERS);
    assertThat(queued.get() + onCarriers.get()).isEqualTo(threads);
    assertThat(pollerThreads()).isNotEmpty().allMatch(Thread::isDaemon);
  }

  @Test
  void anInterruptEndsNoReadAndIsKept() throws Exception {
    open(ReadMode.DIRECT);
    startReads(30);
    awaitAllAtDevice();

    readers.forEach(Thread::interrupt);
    while (readers.stream().anyMatch(reader -> reader.isAlive() && reader.isInterrupted())) {
      Thread.sleep(1); // Each clears its flag to park again.
    }
    awaitAllAtDevice();

    assertThat(finishReads()).containsOnly(true);
    assertThat(queued.get() + onCarriers.get()).isEqualTo(30);
  }

  @Test
  void whatThePageCacheHasNeedsNoThread() throws Exception {
    open(ReadMode.BUFFERED);
    startReads(30);
    finishReads();

    assertThat(onCarriers).hasValue(30);
    assertThat(pollerThreads()).isEmpty();
  }

  @Test
  void withoutRingsTheReadsAreMadeInPlace() throws Exception {
    disk.setRingSupported(false);
    open(ReadMode.DIRECT);
    startReads(30);
    finishReads();

    assertThat(onCarriers).hasValue(30);
    assertThat(pollerThreads()).isEmpty();
  }

  @Test
  void soAreThoseOfAQueueThatFails() throws Exception {
    open(ReadMode.DIRECT);
    ofQueue = Outcome.FAIL_BEFORE;
    startReads(300);
    awaitAllAtDevice();
    finishReads();

    assertThat(queued.get()).isPositive();
    assertThat(onCarriers).hasValue(300);
  }

  @Test
  void aReadThatFailsSaysWhy() throws Exception {
    open(ReadMode.DIRECT);
    ofReads = Outcome.FAIL_BEFORE;
    startReads(30);
    awaitAllAtDevice();
    device.complete(null);

    for (Future<Boolean> read : wereInterrupted) {
      assertThat(read)
          .failsWithin(Duration.ofMinutes(1))
          .withThrowableThat()
          .havingCause()
          .isInstanceOf(StoreException.class)
          .withMessageContaining(".table");
    }
  }

  /** It would never give up its carrier otherwise, so others could not show that it has company. */
  @Test
  void aLoneReaderParksOnlyNowAndThen() throws Exception {
    Keyspace rows = open(ReadMode.DIRECT);
    device.complete(null);
    AtomicInteger next = new AtomicInteger();

    new Crowd(1)
        .repeatVirtually(1, 640, _ -> rows.get(Rows.key(2L * next.getAndIncrement() + 1)))
        .run();

    assertThat(queued.get()).isBetween(5, 320);
  }

  @ParameterizedTest
  @EnumSource(names = {"DIRECT", "BUFFERED"})
  void realReadsAreRightUnderInterruptsAndTheSmallestBudget(ReadMode mode, @TempDir Path folder)
      throws Exception {
    try (TightBudget budget = new TightBudget();
        Store real = budget.open(folder, Options.defaults().withReadMode(mode))) {
      Keyspace rows = fill(real);
      new Crowd(1)
          .repeatVirtually(
              1000,
              5,
              random -> {
                boolean interrupts = random.nextBoolean();
                if (interrupts) {
                  Thread.currentThread().interrupt();
                }
                int row = random.nextInt(ROWS);
                assertThat(Rows.versionOf(row, rows.get(Rows.key(row)))).isOne();
                assertThat(Thread.interrupted()).isEqualTo(interrupts);
              })
          .run();
      assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
    }
  }

  /** Leaves the indexes and the even rows cached, and holds up all further reads. */
  private Keyspace open(ReadMode mode) {
    store =
        Seams.open(
            Path.of("/store"),
            Options.defaults().withReadMode(mode).withBudget(Budget.ofBytes(256 << 20)),
            new Environment(
                disk, Platform.allocator(), ThreadScheduler::new, System::nanoTime, 1024));
    Keyspace rows = fill(store);
    for (int row = 0; row < ROWS; row += 2) {
      assertThat(rows.contains(Rows.key(row))).isTrue();
    }
    disk.setInterceptor(this::holdUp);
    return rows;
  }

  private static Keyspace fill(Store store) {
    Keyspace rows = store.keyspace("rows");
    for (int row = 0; row < ROWS; row++) {
      rows.put(Rows.key(row), Rows.value(row, 1, VALUE_BYTES));
    }
    store.flush();
    store.awaitCompaction();
    return rows;
  }

  private Outcome holdUp(Operation operation) {
    if (operation.kind() == Operation.Kind.RING) {
      queued.addAndGet((int) operation.bytes());
      device.join();
      return ofQueue;
    }
    if (operation.kind() != Operation.Kind.READ) {
      return Outcome.PROCEED;
    }
    if (Thread.currentThread().isVirtual()) {
      onCarriers.incrementAndGet();
      device.join();
    }
    return ofReads;
  }

  private void startReads(int threads) {
    Keyspace rows = store.keyspace("rows");
    for (int i = 0; i < threads; i++) {
      int row = 2 * i + 1;
      FutureTask<Boolean> read =
          new FutureTask<>(() -> {
            assertThat(Rows.versionOf(row, rows.get(Rows.key(row)))).isOne();
            return Thread.currentThread().isInterrupted();
          });
      wereInterrupted.add(read);
      readers.add(Thread.ofVirtual().start(read));
    }
  }

  /** Waits for a lock or a buffer name no blocker, and those for the device do. */
  private void awaitAllAtDevice() throws InterruptedException {
    for (Thread reader : readers) {
      while (reader.getState() != Thread.State.WAITING || LockSupport.getBlocker(reader) == null) {
        assertThat(reader.isAlive()).isTrue();
        Thread.sleep(1);
      }
    }
  }

  private List<Boolean> finishReads() throws Exception {
    device.complete(null);
    List<Boolean> flags = new ArrayList<>();
    for (Future<Boolean> read : wereInterrupted) {
      flags.add(read.get());
    }
    return flags;
  }

  private List<Thread> pollerThreads() {
    return allPollers().stream().filter(thread -> !earlierPollers.contains(thread)).toList();
  }

  private static List<Thread> allPollers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("varve-reads"))
        .toList();
  }
}
