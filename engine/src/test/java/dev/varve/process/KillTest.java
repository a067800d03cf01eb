package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Budget;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Seeds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After {@code kill -9} a store holds a prefix of whole batches, with every acknowledged one. */
class KillTest {
  private static final int KILLS = 2;
  private static final int KILLED_EXIT_CODE = 128 + 9;
  private static final String OPENING = "opening";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void keepsEveryAcknowledgedBatch(ReadMode mode) {
    Seeds.forEach(1, 0.03, seed -> killRepeatedly(mode, seed));
  }

  private void killRepeatedly(ReadMode mode, long seed) throws Exception {
    Path directory = Files.createTempDirectory(folder, "store");
    SplittableRandom random = new SplittableRandom(seed + mode.name().hashCode());
    History history = new History(seed);
    long acknowledged = 0;
    for (int kill = 0; kill < KILLS; kill++) {
      List<String> writer = ChildJvm.command(Writer.class, directory, mode, seed);
      acknowledged = Math.max(acknowledged, killAfter(writer, random.nextInt(20, 1000), 0));
      if (kill % 2 == 1) {
        // The next process meets the same logs, and dies while it recovers or soon after.
        acknowledged = Math.max(acknowledged, killAfter(writer, 0, random.nextLong(400_000_000)));
      }
      try (Store store = Store.open(directory, options(mode))) {
        long held = History.lengthIn(store);
        // Each of the two processes may have written one batch that it never acknowledged.
        assertThat(held).as("batches held").isBetween(acknowledged, acknowledged + 2);
        assertThat(History.contentOf(store)).isEqualTo(history.contentAfter(held));
        store.verify();
        assertThat(store.stats().blobFileBytes()).isPositive();
        acknowledged = held;
      }
    }
  }

  /** Returns the last batch that the writer acknowledged, or 0. */
  private static long killAfter(List<String> writer, int batches, long delayNanos)
      throws Exception {
    try (ChildJvm child = new ChildJvm(writer)) {
      List<String> remarks = new ArrayList<>();
      long last = 0;
      int seen = 0;
      for (String line = child.readLine(); line != null; line = child.readLine()) {
        if (line.matches("[0-9]+")) {
          last = Long.parseLong(line);
        } else if (!line.equals(OPENING)) {
          remarks.add(line);
          continue;
        }
        if (seen++ == batches) {
          LockSupport.parkNanos(delayNanos);
          child.kill();
        }
      }
      assertThat(child.exitCode()).as(String.join("\n", remarks)).isEqualTo(KILLED_EXIT_CODE);
      assertThat(seen).as("lines before the writer hung").isGreaterThan(batches);
      return last;
    }
  }

  /** Small enough for flushes and compactions to be under way at most kills. */
  private static Options options(ReadMode mode) {
    return Options.defaults()
        .withBudget(Budget.ofBytes(32 << 20).withThreads(2))
        .withKeyspace(
            "right",
            KeyspaceOptions.defaults()
                .withLayout(Layout.parse("T2,T2+,L2"))
                .withValueSeparation(100, 0.1))
        .withReadMode(mode)
        .withTuning(Tuning.defaults().withWriteBufferBytes(64 << 10).withTableBytes(64 << 10));
  }

  /** Carries on with the history, and prints each batch's number once it is written. */
  static final class Writer {
    public static void main(String[] args) {
      History history = new History(Long.parseLong(args[2]));
      System.out.println(OPENING);
      try (Store store = Store.open(Path.of(args[0]), options(ReadMode.valueOf(args[1])))) {
        // Printing fails once the test has gone.
        for (long number = History.lengthIn(store) + 1; !System.out.checkError(); number++) {
          store.write(
              history.batch(store, number),
              number % 100 == 0 ? Durability.POWER_LOSS : Durability.PROCESS_CRASH);
          System.out.println(number);
        }
      }
    }
  }
}
