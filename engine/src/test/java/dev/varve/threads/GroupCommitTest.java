package dev.varve.threads;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.error.ConflictException;
import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Commits that queue while the write lock is held. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GroupCommitTest {
  private static final Path DIRECTORY = Path.of("/store");
  private static final int WRITERS = 16;

  private final SimulatedFileSystem disk = new SimulatedFileSystem(1);
  private final TightBudget budget = new TightBudget(disk);
  private Store store = budget.open(DIRECTORY);
  private final Keyspace rows = store.keyspace("rows");

  @AfterEach
  void close() {
    store.close();
    budget.close();
  }

  @Test
  void theyShareOneWriteOfTheLog() {
    assertThat(together(i -> () -> rows.put(key(i), Rows.value(i, 1, 50)))).containsOnlyNulls();

    assertThat(store.stats().logWrites()).isLessThanOrEqualTo(WRITERS / 4);
    store.sync();
    try (TightBudget rebooted = new TightBudget(disk.afterPowerLoss(Survival.NONE));
        Store recovered = rebooted.open(DIRECTORY)) {
      assertThat(Rows.versions(recovered.keyspace("rows"))).hasSize(WRITERS);
    }
  }

  @Test
  void aLoneWriterHasAWriteOfItsOwn() {
    IntStream.range(0, 100).forEach(i -> rows.put(key(i), key(i)));

    assertThat(store.stats().logWrites()).isEqualTo(100);
  }

  /** Each pair reads and writes one key, and all have passed their check before they queue. */
  @Test
  void aTransactionConflictsWithOneBeforeItInItsGroup() {
    List<Throwable> failures =
        together(i -> {
          Transaction transaction = store.begin();
          transaction.view(rows).get(key(i / 2));
          return transaction.put(rows, key(i / 2), key(i))::commit;
        });

    for (int pair = 0; pair < WRITERS / 2; pair++) {
      int winner = (int) Rows.numberOf(rows.get(key(pair)));
      assertThat(failures.get(winner)).isNull();
      assertThat(failures.get(winner ^ 1)).isInstanceOf(ConflictException.class);
    }
  }

  @Test
  void oneThatIsRefusedFailsAlone() {
    Keyspace dropped = store.keyspace("dropped");
    List<Transaction> transactions = Stream.generate(store::begin).limit(WRITERS).toList();
    transactions.getFirst().view(dropped).get(key(0));

    List<Throwable> failures =
        together(
            i -> transactions.get(i).put(rows, key(i), Rows.value(i, 1, 50))::commit,
            () -> store.dropKeyspace("dropped"));

    assertThat(failures.getFirst()).isInstanceOf(IllegalStateException.class);
    assertThat(failures.subList(1, WRITERS)).containsOnlyNulls();
    assertThat(Rows.versions(rows)).hasSize(WRITERS - 1);
  }

  @ParameterizedTest
  @EnumSource(names = {"FAIL_BEFORE", "FAIL_AFTER"})
  void aFailedWriteLeavesEveryWriterOfItsGroupInDoubt(Interceptor.Outcome outcome) {
    rows.put(key(99), Rows.value(99, 1, 50));
    disk.setInterceptor(Interceptor.on(Operation.Kind.WRITE, outcome));

    List<Throwable> failures = together(i -> () -> rows.put(key(i), Rows.value(i, 1, 50)));

    assertThat(failures).hasOnlyElementsOfType(StoreException.class).doesNotContainNull();
    assertThat(failures)
        .filteredOn(it -> ((StoreException) it).isOutcomeUnknown())
        .hasSizeGreaterThan(1);
    assertThat(Rows.versions(rows)).hasSize(1);
    SimulatedFileSystem rebooted = disk.afterPowerLoss(Survival.ALL);
    disk.setInterceptor(Interceptor.NONE);
    try (TightBudget second = new TightBudget(rebooted);
        Store recovered = second.open(DIRECTORY)) {
      assertThat(Rows.versions(recovered.keyspace("rows")).headMap(99L).keySet())
          .allMatch(i -> ((StoreException) failures.get(i.intValue())).isOutcomeUnknown());
    }
  }

  @Test
  void oneThatTimesOutIsNeverAppliedLater() {
    store.close();
    store = budget.open(DIRECTORY, Options.defaults().withWriteTimeout(Duration.ofMillis(20)));
    Keyspace reopened = store.keyspace("rows");

    Seams.engine(store)
        .writeLock
        .run(() -> {
          List<FutureTask<?>> late = start(i -> () -> reopened.put(key(i), key(i)));
          assertThat(outcomes(late))
              .hasOnlyElementsOfType(WriteTimeoutException.class)
              .doesNotContainNull();
        });
    reopened.put(key(99), Rows.value(99, 1, 50));

    assertThat(Rows.versions(reopened)).containsOnlyKeys(99L);
  }

  private List<Throwable> together(IntFunction<Runnable> writes) {
    return together(writes, () -> {});
  }

  /** Lets the writes go once all wait, and returns what each has thrown. */
  private List<Throwable> together(IntFunction<Runnable> writes, Runnable meanwhile) {
    return outcomes(
        Seams.engine(store)
            .writeLock
            .call(() -> {
              List<FutureTask<?>> tasks = start(writes);
              meanwhile.run();
              return tasks;
            }));
  }

  private static List<FutureTask<?>> start(IntFunction<Runnable> writes) {
    List<FutureTask<?>> tasks = new ArrayList<>();
    IntStream.range(0, WRITERS).forEach(i -> tasks.add(new FutureTask<>(writes.apply(i), null)));
    for (Thread writer : tasks.stream().map(Thread.ofPlatform()::start).toList()) {
      while (writer.isAlive() && writer.getState() != Thread.State.TIMED_WAITING) {
        LockSupport.parkNanos(100_000);
      }
    }
    return tasks;
  }

  private static List<Throwable> outcomes(List<FutureTask<?>> tasks) {
    return tasks.stream()
        .map(task -> catchThrowable(task::get))
        .map(thrown -> thrown == null ? null : thrown.getCause())
        .toList();
  }
}
