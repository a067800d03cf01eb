package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.StoreListener;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The application really runs out of heap or stack, in a JVM that has run nothing else. */
class ExhaustionTest {
  private static final String PASSED = "passed";

  @TempDir Path folder;

  @Test
  void theStoreGoesOnAfterTheHeapWasFull() throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, "-Xmx32m");
    assertThat(ChildJvm.run(ChildJvm.command(jvm, FullHeap.class, folder))).endsWith(PASSED);
  }

  /** The JVM never forgets that it could not link a lambda or initialize a class. */
  @ParameterizedTest
  @ValueSource(ints = {0, 40, 300})
  void firstCallsOnAFullHeapBreakNothingForGood(int freeKiB) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, "-Xmx32m");
    List<String> command = ChildJvm.command(jvm, FirstCalls.class, folder, freeKiB);
    assertThat(ChildJvm.run(command)).endsWith(PASSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-Xmixed"})
  void everyCallCanOverflowTheStackAtAnyDepth(String mode) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, mode, "-XX:MaxJavaStackTraceDepth=8");
    assertThat(ChildJvm.run(ChildJvm.command(jvm, FullStack.class, folder))).endsWith(PASSED);
  }

  private static Store open(String folder) {
    LogManager.getLogManager().reset();
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(16 << 20))
            .withListener(new StoreListener() {})
            .withTuning(Tuning.defaults().withWriteBufferBytes(256 << 10));
    return Store.open(Path.of(folder), options);
  }

  private static void put(Keyspace rows, int number, BitSet acknowledged) {
    rows.put(Rows.key(number), Rows.value(number, 1, 200));
    acknowledged.set(number);
  }

  /** The store must get well with no help, work in full, and have kept what it acknowledged. */
  private static void checkAftermath(Store store, String folder, BitSet acknowledged)
      throws InterruptedException {
    Keyspace rows = store.keyspace("rows");
    for (int number = 0; number < 5000; ) {
      try {
        put(rows, number, acknowledged);
        number++;
      } catch (StoreException | OutOfMemoryError notWellYet) {
        assertThat(rootOf(notWellYet)).isInstanceOf(VirtualMachineError.class);
        Thread.sleep(10);
      }
    }
    rows.compact(Range.all());
    store.awaitCompaction();
    assertThat(store.stats().failure()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(
            thread -> thread.getName().matches("varve-(timer|.*\\d)")) // Stand-ins come and go.
        .hasSize(6);
    store.close();
    try (Store reopened = open(folder)) {
      reopened.verify();
      Map<Long, Long> found = Rows.versions(reopened.keyspace("rows"));
      assertThat(acknowledged.stream().filter(it -> !found.containsKey((long) it))).isEmpty();
    }
    System.out.println(PASSED);
  }

  private static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }

  /** The first flush and compaction of the process start while the heap fills. */
  static final class FullHeap {
    private static Object[] hog;

    private FullHeap() {}

    public static void main(String[] arguments) throws InterruptedException {
      Store store = open(arguments[0]);
      Keyspace rows = store.keyspace("rows");
      BitSet acknowledged = new BitSet(1 << 20);
      put(rows, 0, acknowledged);
      LockSupport.parkNanos(1);
      int number = 0;
      for (int spike = 0; spike < 3; spike++) {
        fillHeap();
        for (int round = 0; round < 30; round++) {
          // Each round leaves a little more room, so the work gets further before it fails.
          hog = hog == null ? null : (Object[]) hog[0];
          try {
            for (int i = 0; i < 200; i++) {
              put(rows, ++number, acknowledged);
            }
          } catch (OutOfMemoryError | StoreException refused) {
            LockSupport.parkNanos(10_000_000);
          }
        }
        hog = null;
      }
      checkAftermath(store, arguments[0], acknowledged);
    }

    private static void fillHeap() {
      for (int size = 1 << 16; size > 1; size /= 8) {
        try {
          while (true) {
            Object[] next = new Object[size];
            next[0] = hog;
            hog = next;
          }
        } catch (OutOfMemoryError full) {
          // Smaller pieces fill what is left.
        }
      }
    }
  }

  /** The first flush, compaction and close of the process are called on a full heap. */
  static final class FirstCalls {
    @SuppressWarnings("unused") // It holds the heap that the calls will get.
    private static byte[] free;

    private FirstCalls() {}

    public static void main(String[] arguments) throws InterruptedException {
      Store store = open(arguments[0]);
      Keyspace rows = store.keyspace("rows");
      BitSet acknowledged = new BitSet(1 << 20);
      put(rows, 10_000, acknowledged);
      Range all = Range.all();
      Runnable[] calls = {store::flush, () -> rows.compact(all), store::stats, store::close};
      free = new byte[Integer.parseInt(arguments[1]) << 10];
      int failures = 0;
      FullHeap.fillHeap();
      free = null;
      for (Runnable call : calls) {
        try {
          call.run();
        } catch (OutOfMemoryError | StoreException e) {
          failures++;
        }
      }
      FullHeap.hog = null;
      assertThat(failures).isPositive();
      while (true) {
        try {
          checkAftermath(open(arguments[0]), arguments[0], acknowledged);
          return;
        } catch (StoreLockedException | OutOfMemoryError stillClosing) {
          Thread.sleep(10);
        }
      }
    }
  }

  /** Recurses until the stack is full, and makes a call at each depth on the way back. */
  static final class FullStack {
    private static final int STACK_BYTES = 256 << 10;
    private static final BitSet acknowledged = new BitSet(1 << 20);
    private static int number = 10_000;
    private static int overflows;

    private FullStack() {}

    public static void main(String[] arguments) throws InterruptedException {
      Store store = open(arguments[0]);
      Keyspace rows = store.keyspace("rows");
      for (int row = 0; row < 500; row++) {
        put(rows, row, acknowledged);
      }
      store.flush();
      List<byte[]> keys = List.of(Rows.key(1), Rows.key(200), Rows.key(400));
      List<Runnable> calls =
          List.of(
              () -> put(rows, ++number, acknowledged),
              () -> rows.get(Rows.key(100)),
              () -> rows.getAll(keys),
              () -> rows.scan(Range.from(Rows.key(300)), found -> found.limit(3).count()),
              () -> store.transact(it -> it.put(rows, Rows.key(1), Rows.value(1, 1, 10))),
              store::sync,
              store::flush);
      for (Runnable call : calls) {
        Thread thread = new Thread(null, () -> descend(store, call), "deep", STACK_BYTES);
        thread.start();
        thread.join();
      }
      assertThat(overflows).isGreaterThan(10 * calls.size());
      checkAftermath(store, arguments[0], acknowledged);
    }

    /** Returns whether the call has succeeded at this depth or a greater one. */
    @SuppressWarnings("InfiniteRecursion")
    private static boolean descend(Store store, Runnable call) {
      try {
        if (descend(store, call)) {
          return true;
        }
      } catch (StackOverflowError bottom) {
        // The call is tried from here upwards.
      }
      try {
        call.run();
        return true;
      } catch (StackOverflowError | StoreException failed) {
        overflows++;
        // An outage would refuse the next calls before they got as far as this one.
        while (Seams.engine(store).health.outage != null) {
          Thread.onSpinWait();
        }
        return false;
      }
    }
  }
}
