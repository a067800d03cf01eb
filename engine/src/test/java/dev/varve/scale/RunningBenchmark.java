package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ChangeFeed;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What readers, feeds, backups and recordings cost. It runs only when it is named. */
class RunningBenchmark {
  private static final int PAIRS = Integer.getInteger("pairs", 5);
  private static final long RETENTION = Long.getLong("retention", 256 << 20);
  private static final int KEYS = 1_000_000;
  private static final int VALUE_BYTES = 400;
  private static final List<String> FULL_SPEED =
      List.of(ChildJvm.NATIVE_ACCESS, "-XX:TieredStopAtLevel=4");

  @TempDir Path folder;

  /**
   * Measures a writer's CPU time for each put, with and without a second process that refreshes a
   * reader ten times a second and follows its feed.
   */
  @Test
  void besideAWriter() throws Exception {
    double[] ofFollower = new double[PAIRS];
    double[] ofBoth = new double[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
      double[] nanos = new double[3];
      for (int turn = 0; turn < nanos.length; turn++) {
        int side = (turn + pair) % nanos.length;
        nanos[side] = cpuPerPut(side > 0, side > 1);
      }
      System.out.printf(
          "  ns a put: %.0f alone, %.0f with a retention, %.0f with a follower too%n",
          nanos[0], nanos[1], nanos[2]);
      ofFollower[pair] = nanos[2] / nanos[1];
      ofBoth[pair] = nanos[2] / nanos[0];
    }
    print("with a reader and a feed, over without", ofFollower);
    print("the same, over no retention either", ofBoth);
  }

  /** Backs up 5 GB, and then twice appends 1% and backs up again. */
  @Test
  void secondBackup() {
    long rows = Long.getLong("rows", 5_000_000);
    Backups backups = Backups.at(folder.resolve("backups"));
    try (Store store = Store.open(folder.resolve("store"));
        Store reader = Store.open(folder.resolve("store"), Options.defaults().readOnly())) {
      SplittableRandom random = new SplittableRandom(1);
      byte[] noise = new byte[1000];
      for (long row = 0, end = rows; end <= rows + rows / 50; end += rows / 100) {
        for (; row < end; row++) {
          random.nextBytes(noise);
          store.keyspace("rows").put(key(row), noise);
        }
        store.awaitCompaction();
        reader.refresh();
        boolean byReader = end <= rows + rows / 100;
        long start = System.nanoTime();
        Backup backup = backups.take(byReader ? reader : store);
        System.out.printf(
            "from the %s: %,d of %,d bytes, %.1f%%, in %.1f s%n",
            byReader ? "reader" : "writer",
            backup.addedBytes(),
            backup.bytes(),
            100.0 * backup.addedBytes() / backup.bytes(),
            (System.nanoTime() - start) / 1e9);
      }
    }
    backups.verify(backups.list().getLast());
  }

  /** Times cached reads with and without Flight Recorder. */
  @Test
  void whileRecording() {
    try (Store store =
        Store.open(folder, Options.defaults().withBudget(Budget.ofBytes(1L << 30)))) {
      Keyspace rows = store.keyspace("rows");
      for (int row = 0; row < KEYS; row++) {
        rows.put(key(row), value(row, 0, VALUE_BYTES));
      }
      rows.compact(Range.all());
      byte[] into = new byte[VALUE_BYTES];
      Map<String, Runnable> reads =
          Map.of(
              "gets",
                  () ->
                      new SplittableRandom(1)
                          .longs(KEYS, 0, KEYS)
                          .forEach(row -> rows.get(key(row), into)),
              "scans",
                  () -> assertThat(rows.<Long>scan(Range.all(), Stream::count)).isEqualTo(KEYS));
      reads.forEach((name, read) -> {
        double[] ratios = new double[PAIRS];
        for (int pair = -2; pair < PAIRS; pair++) {
          double without = nanosOf(read);
          try (Recording recording = new Recording()) {
            recording.enable("dev.varve.SlowCall");
            recording.start();
            ratios[Math.max(0, pair)] = nanosOf(read) / without;
          }
        }
        print("time of " + name + " while recording", ratios);
      });
    }
  }

  private static double nanosOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (double) (System.nanoTime() - start);
  }

  private double cpuPerPut(boolean retains, boolean isFollowed) throws Exception {
    File store = folder.resolve("store").toFile();
    String nanos;
    try (ChildJvm writer =
        new ChildJvm(ChildJvm.command(FULL_SPEED, Writer.class, store, retains ? RETENTION : 0))) {
      writer.awaitLine("open");
      try (ChildJvm follower =
          isFollowed ? new ChildJvm(ChildJvm.command(FULL_SPEED, Follower.class, store)) : null) {
        nanos = writer.readLine();
        if (follower != null) {
          assertThat(follower.readLine()).isEqualTo("following");
          follower.kill();
          assertThat(follower.readLine()).as("a failure of the follower").isNull();
        }
      }
    }
    assertThat(store.listFiles()).allMatch(File::delete);
    return Double.parseDouble(nanos);
  }

  private static void print(String what, double[] ratios) {
    Arrays.sort(ratios);
    System.out.printf(
        "%s: %.3f (%.3f to %.3f)%n", what, ratios[PAIRS / 2], ratios[0], ratios[PAIRS - 1]);
  }

  /** Prints the CPU time of its process for each put, once all compaction is done. */
  static final class Writer {
    public static void main(String[] args) {
      Store store =
          Store.open(
              Path.of(args[0]), Options.defaults().withChangeRetention(Long.parseLong(args[1])));
      Keyspace rows = store.keyspace("rows");
      System.out.println("open");
      SplittableRandom random = new SplittableRandom(1);
      long start = 0;
      for (int count : new int[] {KEYS / 2, 2 * KEYS}) {
        start = cpuNanos();
        random.longs(count, 0, KEYS).forEach(row -> rows.put(key(row), value(row, 0, VALUE_BYTES)));
        store.flush();
        store.awaitCompaction();
      }
      System.out.println((cpuNanos() - start) / (2.0 * KEYS));
    }

    private static long cpuNanos() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
  }

  static final class Follower {
    public static void main(String[] args) {
      Store reader = Store.open(Path.of(args[0]), Options.defaults().readOnly());
      ChangeFeed feed = reader.changes(reader.sequence());
      assertThat(feed.poll(Duration.ofMinutes(1))).isNotNull();
      System.out.println("following");
      while (true) {
        reader.refresh();
        reader.keyspace("rows").get(key(1));
        for (long end = System.nanoTime() + 100_000_000; System.nanoTime() < end; ) {
          feed.poll(Duration.ofMillis(100));
        }
      }
    }
  }
}
