package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Interrupts harm no call, and the flag is kept. An interrupt would close a {@code FileChannel}.
 */
class InterruptTest {
  static final List<Named<FileSystem>> FILE_SYSTEMS =
      List.of(
          Named.of("platform", Platform.fileSystem()),
          Named.of("portable", Platform.portableFileSystem()));

  private static final Options OPTIONS =
      Options.defaults()
          .withDurability(Durability.POWER_LOSS)
          .withWriteTimeout(Duration.ofHours(1))
          .withTuning(Tuning.defaults().withWriteBufferBytes(64 << 10).withTableBytes(16 << 10));

  @TempDir Path folder;

  /** A thread, and whether an interrupt has reached it that it has not yet accounted for. */
  private record Target(Thread thread, AtomicBoolean interrupted) {}

  @ParameterizedTest
  @FieldSource("FILE_SYSTEMS")
  @Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void everyCallWorksWithTheFlagSet(FileSystem fileSystem) {
    Thread.currentThread().interrupt();
    try (TightBudget budget = new TightBudget(fileSystem)) {
      for (int version = 1; version <= 2; version++) {
        try (Store store = budget.open(folder, OPTIONS)) {
          Keyspace rows = store.keyspace("rows");
          for (int number = 0; number < 40; number++) {
            rows.put(Rows.key(number), Rows.value(number, version, 40_000));
          }
          store.sync();
          store.flush();
          despiteInterrupt(() -> rows.compact(Range.all()));
          despiteInterrupt(store::awaitCompaction);
          store.verify();
          assertThat(Rows.versions(rows)).hasSize(40).containsEntry(7L, (long) version);
          rows.delete(Rows.key(7));
        }
      }
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @ParameterizedTest
  @FieldSource("FILE_SYSTEMS")
  void randomInterruptsHarmNoCall(FileSystem fileSystem) {
    Crowd.forEachSeed(
        1,
        0.01,
        seed -> {
          Path directory = Files.createTempDirectory(folder, "");
          List<Target> targets = new CopyOnWriteArrayList<>();
          try (TightBudget budget = new TightBudget(fileSystem);
              Store store = budget.open(directory.resolve("busy"), OPTIONS)) {
            Registers registers = new Registers(store.keyspace("rows"), 1000);
            Path reopened = directory.resolve("reopened");
            new Crowd(seed)
                .repeat(3, 1, underFire(targets, 300, registers::write))
                .repeat(2, 1, underFire(targets, 20_000, registers::read))
                .repeat(1, 1, underFire(targets, 10, _ -> store.flush()))
                .repeat(1, 1, underFire(targets, 3, _ -> store.verify()))
                .repeat(
                    1,
                    1,
                    underFire(
                        targets,
                        3,
                        random ->
                            checkCheckpoint(
                                budget, store, directory.resolve("copy" + random.nextLong()))))
                .repeat(1, 1, underFire(targets, 10, _ -> countOpen(budget, reopened)))
                .meanwhile(1, _ -> interruptAll(targets))
                .run();
            registers.checkAll(store.keyspace("rows"));
            assertThat(countOpen(budget, reopened)).isEqualTo(11);
          }
        });
  }

  /** On a slow machine the wait may last the second after which an interrupt ends it. */
  private static void despiteInterrupt(Runnable call) {
    try {
      call.run();
    } catch (StoreException e) {
      assertThat(e).hasCauseInstanceOf(InterruptedException.class);
    }
  }

  private static void checkCheckpoint(TightBudget budget, Store store, Path directory) {
    try (Store copy = budget.open(store.checkpoint(directory).directory(), OPTIONS)) {
      assertThat(copy.keyspaceNames()).containsExactly("rows");
      copy.verify();
    }
  }

  private static int countOpen(TightBudget budget, Path directory) {
    try (Store store = budget.open(directory, OPTIONS)) {
      Keyspace opens = store.keyspace("opens");
      int count = Rows.versions(opens).size() + 1;
      opens.put(Rows.key(count), Rows.value(count, 0, 0));
      return count;
    }
  }

  private static void interruptAll(List<Target> targets) {
    for (Target target : targets) {
      synchronized (target) {
        target.thread().interrupt();
        target.interrupted().set(true);
      }
    }
    LockSupport.parkNanos(500_000);
  }

  private static Crowd.Step underFire(List<Target> targets, int steps, Crowd.Step step) {
    return random -> {
      Target self = new Target(Thread.currentThread(), new AtomicBoolean());
      targets.add(self);
      for (int i = 0; i < steps; i++) {
        step.run(random);
        synchronized (self) {
          assertThat(Thread.interrupted()).isEqualTo(self.interrupted().getAndSet(false));
        }
      }
    };
  }
}
