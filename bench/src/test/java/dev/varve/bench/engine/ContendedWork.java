package dev.varve.bench.engine;

import dev.varve.options.Durability;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The workloads of {@link ContentionBenchmark}. Each run has a JVM of its own. */
enum ContendedWork {
  UNIFORM_PUTS(16, 300_000),
  /** A tenth of the keys get nearly half of the puts, and the first key 1 in 100. */
  SKEWED_PUTS(16, 300_000),
  SYNCED_PUTS(16, 20_000),
  TRANSFERS(2, 200_000),
  /** On a counter that has been incremented 5M times. */
  INCREMENT_AND_GET(1, 100_000),
  PUT_AND_GET(1, 100_000),
  ONE_WRITER(1, 300_000),
  /** Of cached rows, most of them in tables. */
  ONE_READER(1, 500_000);

  private static final Duration WARM_UP = Duration.ofSeconds(8);
  private static final Duration TIMED = Duration.ofSeconds(6);
  private static final SplittableRandom SEEDS = new SplittableRandom(1);
  private static final int KEYS = 1_000_000;
  private static final int ACCOUNTS = 50_000;
  private static final int KEY_BYTES = 16;
  private static final int VALUE_BYTES = 100;

  private final int threads;
  private final int operationsPerRound;

  ContendedWork(int threads, int operationsPerRound) {
    this.threads = threads;
    this.operationsPerRound = operationsPerRound;
  }

  /**
   * Takes the work, {@code varve} or {@code rocksdb}, and a folder. Prints the operations a second,
   * and the process's write calls for each. The JIT's warm-up is left out.
   */
  public static void main(String[] arguments) throws Exception {
    ContendedWork work = valueOf(arguments[0]);
    Path folder = Path.of(arguments[2]);
    Durability durability = work == SYNCED_PUTS ? Durability.POWER_LOSS : Durability.PROCESS_CRASH;
    try (ContendedStore store =
        arguments[1].equals("rocksdb")
            ? new ContendedStore.Rocks(folder, durability, work == TRANSFERS)
            : new ContendedStore.Varve(folder, durability)) {
      work.prepare(store);
      long warmUp = work.runFor(store, WARM_UP);
      long writeCalls = writeCalls();
      long start = System.nanoTime();
      long timed = work.runFor(store, TIMED);
      double rate = timed * 1e9 / (System.nanoTime() - start);
      double calls = (double) (writeCalls() - writeCalls) / timed;
      work.check(store, warmUp + timed);
      System.out.printf(Locale.ROOT, "%.0f %.3f%n", rate, calls);
    }
  }

  private void prepare(ContendedStore store) throws Exception {
    for (int i = 0; this == TRANSFERS && i < ACCOUNTS; i++) {
      store.put(key(i), new byte[Long.BYTES]);
    }
    for (int i = 0; this == ONE_READER && i < KEYS; i++) {
      store.put(key(i), new byte[VALUE_BYTES]);
    }
    byte[] one = ContendedStore.plus(new byte[Long.BYTES], 1);
    for (int i = 0; this == INCREMENT_AND_GET && i < 5_000_000; i++) {
      ((ContendedStore.Varve) store).rows.merge(key(0), one);
    }
  }

  /** Returns the number of operations. */
  private long runFor(ContendedStore store, Duration time) throws Exception {
    long count = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); ) {
      runRound(store);
      count += operationsPerRound;
    }
    return count;
  }

  private void runRound(ContendedStore store) throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      List<Future<?>> results = new ArrayList<>();
      for (int thread = 0; thread < threads; thread++) {
        SplittableRandom random = SEEDS.split();
        results.add(pool.submit(() -> repeat(store, random, operationsPerRound / threads)));
      }
      for (Future<?> result : results) {
        result.get();
      }
    }
  }

  private Void repeat(ContendedStore store, SplittableRandom random, int count) throws Exception {
    ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
    byte[] one = ContendedStore.plus(new byte[Long.BYTES], 1);
    for (int i = 0; i < count; i++) {
      switch (this) {
        case UNIFORM_PUTS, SKEWED_PUTS, SYNCED_PUTS, ONE_WRITER -> {
          for (int at = 0; at < VALUE_BYTES / 2; at += Long.BYTES) {
            value.putLong(at, random.nextLong());
          }
          double place = random.nextDouble();
          store.put(
              key((int) (KEYS * (this == SKEWED_PUTS ? place * place * place : place))),
              value.array());
        }
        case TRANSFERS -> {
          int from = random.nextInt(ACCOUNTS);
          store.transfer(key(from), key((from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS));
        }
        case INCREMENT_AND_GET -> {
          ((ContendedStore.Varve) store).rows.merge(key(0), one);
          require(store.get(key(0), value.array()) == Long.BYTES);
        }
        case PUT_AND_GET -> {
          store.put(key(0), one);
          require(store.get(key(0), value.array()) == Long.BYTES);
        }
        case ONE_READER -> require(store.get(key(random.nextInt(KEYS)), value.array()) > 0);
      }
    }
    return null;
  }

  private void check(ContendedStore store, long operations) throws Exception {
    long sum = 0;
    byte[] value = new byte[Long.BYTES];
    for (int i = 0; i < (this == TRANSFERS ? ACCOUNTS : this == INCREMENT_AND_GET ? 1 : 0); i++) {
      require(store.get(key(i), value) == Long.BYTES);
      sum += ByteBuffer.wrap(value).getLong();
    }
    require(sum == (this == INCREMENT_AND_GET ? 5_000_000 + operations : 0));
  }

  /** Hashed, so that neighbours in number are not neighbours in the store. */
  private static byte[] key(int number) {
    return ByteBuffer.allocate(KEY_BYTES).putLong(number * 0x9e3779b97f4a7c15L).array();
  }

  private static void require(boolean isRight) {
    if (!isRight) {
      throw new AssertionError("The store gave a wrong answer");
    }
  }

  private static long writeCalls() throws Exception {
    return Files.readAllLines(Path.of("/proc/self/io")).stream()
        .filter(line -> line.startsWith("syscw"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
