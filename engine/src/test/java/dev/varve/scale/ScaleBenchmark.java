package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.version.Edit;
import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times stores of full size on real files. They run only when named: see docs/internals/testing.md.
 */
class ScaleBenchmark {
  @TempDir Path folder;

  /** Times a new JVM's open of 160,000 tables after a crash, and prints its heap. */
  @Test
  void open() throws Exception {
    run(List.of(), PaperTables.class, "write");
    Path saved = Files.createDirectory(folder.resolve("saved"));
    copyManifestAndLogs(folder.resolve("store"), saved);
    for (int round = 0; round < 5; round++) {
      System.out.println(run(List.of(), PaperTables.class, "open"));
      copyManifestAndLogs(saved, folder.resolve("store"));
    }
  }

  /**
   * Times puts that go round 100, 600 and 1,000 stores of one budget, and then measures the CPU
   * that the stores take when idle.
   */
  @Test
  void manyStores() throws InterruptedException {
    int puts = 1_200_000;
    for (int count : new int[] {100, 100, 600, 1000}) { // The first is the warm-up.
      List<Store> stores =
          Stream.generate(() -> Store.open(folder.resolve(UUID.randomUUID().toString())))
              .limit(count)
              .toList();
      List<Keyspace> rows = stores.stream().map(store -> store.keyspace("rows")).toList();
      Random random = new Random(1);
      long start = System.nanoTime();
      for (int put = 0; put < puts; put++) {
        rows.get(put % count).put(key(random.nextLong()), new byte[100]);
      }
      double rate = puts * 1e9 / (System.nanoTime() - start);
      Thread.sleep(12_000);
      long cpuNanos = backgroundCpuNanos();
      Thread.sleep(3000);
      System.out.printf(
          "%d stores: %.0f puts a second; idle, %d ns of CPU in 3 s%n",
          count, rate, backgroundCpuNanos() - cpuNanos);
      stores.forEach(Store::close);
    }
  }

  /**
   * In a heap of 128 MiB, loads 20 GB into 1,000 keyspaces, overwrites a fifth, kills the process,
   * reopens and checks every row. {@code -Drows=N} makes it smaller.
   *
   * <p>Needs {@code -Dvarve.test.full=true}, which gives its child JVMs the time.
   */
  @Test
  void thousandKeyspaces() throws Exception {
    List<String> jvm = List.of("-Xmx128m", "-Drows=" + Tenants.ROWS);
    try (ChildJvm writer = new ChildJvm(command(jvm, Tenants.class, "write"))) {
      writer.awaitLine("overwritten");
      writer.kill();
    }
    System.out.println(run(jvm, Tenants.class, "check"));
  }

  private String run(List<String> jvm, Class<?> program, String step) throws Exception {
    return ChildJvm.run(command(jvm, program, step));
  }

  private List<String> command(List<String> jvm, Class<?> program, String step) {
    // The child gets the compiler and the collector that a service has.
    List<String> options =
        new ArrayList<>(
            List.of(ChildJvm.NATIVE_ACCESS, "-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC"));
    options.addAll(jvm);
    return ChildJvm.command(options, program, step, folder.resolve("store"));
  }

  private static void copyManifestAndLogs(Path from, Path to) throws IOException {
    try (DirectoryStream<Path> stale = Files.newDirectoryStream(to, "*.log");
        DirectoryStream<Path> files = Files.newDirectoryStream(from, "*.{log,manifest}")) {
      for (Path file : stale) {
        Files.delete(file);
      }
      for (Path file : files) {
        Files.copy(file, to.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  private static long backgroundCpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("varve-"))
        .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
        .sum();
  }

  private static long heapMib() {
    System.gc();
    return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20;
  }

  /** 10 TB as 160,000 empty files, under a manifest that holds as many edits as it can. */
  static final class PaperTables {
    private static final int TABLES = 160_000;
    private static final int TABLES_PER_EDIT = 11;

    public static void main(String[] arguments) throws IOException {
      Path path = Path.of(arguments[1]);
      long start = System.nanoTime();
      Store store = Store.open(path);
      if (arguments[0].equals("open")) {
        System.out.printf(
            "%d ms, %d MiB of heap%n", (System.nanoTime() - start) / 1_000_000, heapMib());
      } else {
        var _ = store.keyspace("rows");
        long[] numbers = new long[TABLES];
        replace(store, numbers, 0, TABLES);
        store.close();
        store = Store.open(path);
        Path manifest = path.resolve("varve.manifest");
        Random random = new Random(1);
        for (long full = 2 * Files.size(manifest); Files.size(manifest) < full; ) {
          replace(store, numbers, random.nextInt(TABLES - TABLES_PER_EDIT), TABLES_PER_EDIT);
        }
      }
      Runtime.getRuntime().halt(0);
    }

    private static void replace(Store store, long[] numbers, int from, int count)
        throws IOException {
      StoreDirectory directory = Seams.engine(store).tables.directory();
      List<Edit.Change> changes = new ArrayList<>();
      for (int place = from; place < from + count; place++) {
        if (numbers[place] != 0) {
          changes.add(new Edit.RemoveTable(0, numbers[place]));
        }
        Edit.AddTable table = PaperStore.table(directory, 0, place);
        numbers[place] = table.table().number();
        Files.createFile(directory.file(StoreDirectory.Numbered.TABLE, numbers[place]));
        changes.add(table);
      }
      Seams.engine(store).installer.install(new Edit(changes));
    }
  }

  /**
   * Loads 1,000 keyspaces with rows of 1,000 random bytes, and overwrites across all until it is
   * killed.
   */
  static final class Tenants {
    static final int ROWS = Integer.getInteger("rows", 20_000_000);

    private static final int KEYSPACES = 1000;
    private static final int OVERWRITES = ROWS / 5;

    public static void main(String[] arguments) {
      try (Store store = Store.open(Path.of(arguments[1]))) {
        List<Keyspace> all =
            IntStream.range(0, KEYSPACES).mapToObj(it -> store.keyspace("tenant " + it)).toList();
        if (arguments[0].equals("check")) {
          check(all);
          System.out.printf("%d bytes, %d MiB of heap%n", store.stats().diskBytes(), heapMib());
          return;
        }
        IntStream.range(0, ROWS).forEach(row -> put(all, row, 0));
        for (int write = 0; write < ROWS; write++) {
          put(all, rowOf(write), 1);
          if (write == OVERWRITES) {
            System.out.println("overwritten");
          }
        }
      }
    }

    /** Every row is there, and the overwrites are a prefix with all that were acknowledged. */
    private static void check(List<Keyspace> all) {
      BitSet overwritten = new BitSet();
      int row = 0;
      for (Keyspace keyspace : all) {
        try (Cursor rows = keyspace.cursor(Range.all())) {
          for (; rows.next(); row++) {
            byte[] found = rows.value();
            assertThat(
                    Arrays.equals(rows.key(), key(row))
                        && Arrays.equals(found, value(row, found[0])))
                .isTrue();
            overwritten.set(row, found[0] == 1);
          }
        }
      }
      assertThat(row).isEqualTo(ROWS);
      assertThat(overwritten.cardinality()).isGreaterThan(OVERWRITES);
      assertThat(
              IntStream.range(0, overwritten.cardinality())
                  .allMatch(it -> overwritten.get(rowOf(it))))
          .isTrue();
    }

    /** A prime stride, so that no row comes twice. */
    private static int rowOf(int write) {
      return (int) (write * 7_368_787L % ROWS);
    }

    private static void put(List<Keyspace> all, int row, int version) {
      all.get(row / (ROWS / KEYSPACES)).put(key(row), value(row, version));
    }

    private static byte[] value(int row, int version) {
      byte[] value = new byte[1000];
      new SplittableRandom(2L * row + version).nextBytes(value);
      value[0] = (byte) version;
      return value;
    }
  }
}
