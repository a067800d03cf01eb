package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.io.Platform;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Batched gets of rows that are not cached. Each row has a block to itself. */
class BatchedGetTest {
  private static final Path DIRECTORY = Path.of("/store");
  private static final int ROWS = 100;
  private static final int VALUE_BYTES = 5000;
  private static final Options OPTIONS =
      Options.defaults()
          .withoutLog()
          .withReadMode(ReadMode.DIRECT)
          .withKeyspace("rows", KeyspaceOptions.defaults().withCompression(Compression.NONE));

  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private TightBudget budget = new TightBudget(files);

  @AfterEach
  void nothingIsLeft() {
    files.assertClean();
    budget.close();
  }

  @ParameterizedTest
  @CsvSource({"DIRECT, 512", "DIRECT, 4096", "BUFFERED, 1"})
  void eachBlockIsReadOnceAndWithOthers(ReadMode mode, int alignment) {
    files.setDirectAlignment(alignment);
    try (Store store = filled(DIRECTORY, OPTIONS.withReadMode(mode))) {
      store.keyspace("rows").get(Rows.key(0)); // Loads the index and the filter.
      AtomicInteger reads = new AtomicInteger();
      files.setInterceptor(operation -> {
        reads.addAndGet(operation.kind() == Operation.Kind.READ ? 1 : 0);
        return Outcome.PROCEED;
      });

      checkBatch(store.keyspace("rows"), 1);

      assertThat(reads).hasValue(ROWS - 1);
      assertThat(store.stats().cacheMisses()).isEqualTo(ROWS);
      assertThat(store.stats().concurrentReads()).isBetween(ROWS - 2L, ROWS - 1L);
      assertThat(store.stats().concurrentReadsRefused()).isFalse();
    }
  }

  /** Blocks that shrink a hundredfold fill the cache several times over in one batch. */
  @Test
  void theCacheNeedNotHoldTheBatch() {
    Options options = Options.defaults().withoutLog();
    List<byte[]> keys = IntStream.range(0, 800).mapToObj(Rows::key).toList();
    byte[] value = new byte[30_000];
    try (Store store = budget.open(DIRECTORY, options)) {
      keys.forEach(key -> store.keyspace("rows").put(key, value));
      store.flush();
      store.awaitCompaction();

      assertThat(store.keyspace("rows").getAll(keys))
          .allSatisfy(found -> assertThat(found).isEqualTo(value));

      assertThat(store.stats().cacheMisses()).isEqualTo(keys.size());
      assertThat(store.stats().concurrentReads()).isEqualTo(keys.size());
      assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
    }
  }

  @Test
  void readsThatAreShortOrFailInTheRingAreMadeAgain() {
    try (Store store = filled(DIRECTORY, OPTIONS)) {
      files.setShortTransferChance(0.3);
      files.setInterceptor(
          new Interceptor() {
            private long lastOfRound = -1;

            @Override
            public Outcome intercept(Operation operation) {
              if (operation.kind() == Operation.Kind.RING) {
                lastOfRound = operation.index() + operation.bytes();
              }
              return operation.kind() == Operation.Kind.READ && operation.index() == lastOfRound
                  ? Outcome.FAIL_AFTER
                  : Outcome.PROCEED;
            }
          });

      checkBatch(store.keyspace("rows"), 2);

      assertThat(store.stats().concurrentReads()).isGreaterThan(ROWS / 2);
    }
  }

  @Test
  void aFailingDiskFailsTheBatchAndNothingElse() {
    try (Store store = filled(DIRECTORY, OPTIONS)) {
      Keyspace rows = store.keyspace("rows");
      rows.get(Rows.key(0));
      files.setInterceptor(Interceptor.on(Operation.Kind.READ, Outcome.FAIL_BEFORE));
      assertThatThrownBy(() -> checkBatch(rows, 3))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("Injected failure of READ");

      files.setInterceptor(Interceptor.NONE);
      checkBatch(rows, 3);
      assertThat(store.stats().concurrentReadsRefused()).isFalse();
    }
  }

  @Test
  void aBlockThatCameThroughTheRingIsVerified() {
    try (Store store = filled(DIRECTORY, OPTIONS)) {
      Path table =
          Collections.max(
              files.disk().files(),
              (a, b) -> files.disk().read(a).length - files.disk().read(b).length);
      files.disk().flipBit(table, VALUE_BYTES / 2, 0);

      assertThatThrownBy(() -> store.keyspace("rows").getAll(List.of(Rows.key(1), Rows.key(0))))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContainingAll(table.toString(), "checksum");
      assertThat(store.stats().concurrentReads()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void aRingThatIsRefusedOrFailsIsReported(boolean opens) {
    files.setRingSupported(opens);
    files.setInterceptor(Interceptor.on(Operation.Kind.RING, Outcome.FAIL_BEFORE));
    try (Store store = filled(DIRECTORY, OPTIONS)) {
      checkBatch(store.keyspace("rows"), 4);

      assertThat(store.stats().concurrentReads()).isZero();
      assertThat(store.stats().concurrentReadsRefused()).isTrue();
      assertThat(store.stats().toString()).contains("io_uring refused");
    }
  }

  @Test
  void interruptedVirtualThreadsShareRealRingsAndFewDescriptors(@TempDir Path folder)
      throws Exception {
    budget = new TightBudget(Platform.fileSystem());
    Options manyTables = OPTIONS.withTuning(Tuning.defaults().withTableBytes(4 * VALUE_BYTES));
    try (Store store = filled(folder, manyTables);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Callable<Boolean>> readers = new ArrayList<>();
      for (int seed : IntStream.range(0, 8).toArray()) {
        readers.add(() -> {
          Thread.currentThread().interrupt();
          checkBatch(store.keyspace("rows"), seed);
          return Thread.interrupted();
        });
      }

      assertThat(threads.invokeAll(readers)).map(Future::get).containsOnly(true);
      assertThat(store.stats().concurrentReads() > 0)
          .isNotEqualTo(store.stats().concurrentReadsRefused());
    }
  }

  private Store filled(Path directory, Options options) {
    Store store = budget.open(directory, options);
    for (int number = 0; number < ROWS; number++) {
      store.keyspace("rows").put(Rows.key(number), Rows.value(number, 1, VALUE_BYTES));
    }
    store.flush();
    store.awaitCompaction();
    return store;
  }

  /** Gets every row twice, and as many absent keys, in a random order. */
  private static void checkBatch(Keyspace rows, long seed) {
    List<byte[]> keys = new ArrayList<>();
    IntStream.range(0, 4 * ROWS).forEach(i -> keys.add(Rows.key(i / 2)));
    Collections.shuffle(keys, new Random(seed));
    List<byte[]> values = rows.getAll(keys);
    for (int i = 0; i < keys.size(); i++) {
      long number = Rows.numberOf(keys.get(i));
      assertThat(values.get(i))
          .isEqualTo(number < ROWS ? Rows.value(number, 1, VALUE_BYTES) : null);
    }
  }
}
