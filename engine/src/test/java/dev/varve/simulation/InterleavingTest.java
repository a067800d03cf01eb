package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.version.Edit;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The races that one thread cannot show, each forced at the one place where it matters. */
@ExtendWith(QuietWarnings.class)
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InterleavingTest {
  private static final byte[] KEY = Text.bytes("key");

  private final Host host = new Host(1);
  private Store store;
  private Keyspace keyspace;

  @BeforeEach
  void open() {
    host.poisonMemory(true);
    store = host.open(Options.defaults());
    keyspace = store.keyspace("a");
  }

  @AfterEach
  void closeAndCheckForLeaks() {
    host.files.setInterceptor(Interceptor.NONE);
    store.close();
    host.assertNothingHeld();
  }

  @Test
  void aSyncDoesNotVouchForAWriteThatCameAfterItBegan() throws Exception {
    Gate gate = new Gate(Operation.Kind.SYNC, Outcome.PROCEED);
    Future<?> first = startUntilWaiting(() -> writeDurably("first"));
    Future<?> second = startUntilWaiting(() -> writeDurably("second"));
    Future<?> third = startUntilWaiting(() -> writeDurably("third"));
    gate.open();
    first.get();
    second.get();
    third.get();
    assertThat(gate.arrivals).as("one sync for the first, and one shared").hasValue(2);
  }

  @Test
  void aFailedSyncReachesEveryWriterThatWaitsAndIsNotRetried() {
    Gate gate = new Gate(Operation.Kind.SYNC, Outcome.FAIL_BEFORE);
    List<Future<Boolean>> writers =
        Stream.of("first", "second", "third")
            .map(value -> startUntilWaiting(() -> writeDurably(value)))
            .toList();
    gate.open();
    for (Future<?> writer : writers) {
      assertThatThrownBy(writer::get)
          .cause()
          .isInstanceOfSatisfying(
              StoreException.class, failure -> assertThat(failure.isOutcomeUnknown()).isTrue());
    }
    assertThat(gate.arrivals).hasValue(1);
  }

  /** Were the sync to be recorded as covering the write, its loss would pass for damage. */
  @Test
  void aWriteThatCameDuringASyncCanStillBeTorn() throws Exception {
    Gate gate = new Gate(Operation.Kind.SYNC, Outcome.PROCEED);
    Future<?> first = startUntilWaiting(() -> writeDurably("first"));
    Edit.Seal tornAt = Seams.engine(store).logManager().log().end();
    keyspace.put(KEY, Text.bytes("second"));
    gate.open();
    first.get();
    keyspace.put(KEY, Text.bytes("third"));

    Host next = host.after(Crash.KILL);
    Path log =
        Seams.engine(store).tables.directory().file(StoreDirectory.Numbered.LOG, tornAt.log());
    next.files.disk().flipBit(log, tornAt.end(), 0);
    try (Store recovered = next.open(Options.defaults())) {
      assertThat(Text.of(recovered.keyspace("a").get(KEY))).isEqualTo("first");
    }
  }

  @Test
  void aFlushCannotSlipBetweenTakingASnapshotAndRegisteringIt() throws Exception {
    keyspace.put(KEY, Text.bytes("old"));
    Snapshots snapshots = Seams.engine(store).snapshots;
    Future<Snapshot> taken =
        snapshots.whileNoneOpens(() -> {
          Future<Snapshot> blocked = startUntil(store::snapshot, Set.of(Thread.State.BLOCKED));
          keyspace.put(KEY, Text.bytes("new"));
          store.flush();
          return blocked;
        });
    try (Snapshot snapshot = taken.get()) {
      assertThat(Text.of(snapshot.view(keyspace).get(KEY))).isIn("old", "new");
    }
  }

  @Test
  void aCompactionServesTheSnapshotsOfEveryThread() throws Exception {
    Map<String, Snapshot> open = new HashMap<>();
    for (int thread = 0; thread < 40; thread++) {
      String version = "version " + thread;
      keyspace.put(KEY, Text.bytes(version));
      open.put(version, startUntil(store::snapshot, Set.of()).get());
    }
    for (int thread = 0; thread < 40; thread += 3) {
      open.remove("version " + thread).close();
    }
    keyspace.delete(KEY);
    keyspace.compact(Range.all());

    assertThat(store.stats().openHandles()).isEqualTo(open.size());
    open.forEach((version, snapshot) -> {
      assertThat(Text.of(snapshot.view(keyspace).get(KEY))).isEqualTo(version);
      snapshot.close();
    });
    assertThat(store.stats().openHandles()).isZero();
  }

  @Test
  void aTableOutlivesItsCompactionUntilTheLastReadEnds() throws Exception {
    Path table = flushLongValue();
    Gate gate = new Gate(Operation.Kind.READ, Outcome.PROCEED);
    Future<byte[]> read = startUntilWaiting(() -> keyspace.get(KEY));
    keyspace.delete(KEY);
    keyspace.compact(Range.all());
    host.scheduler.runUntilIdle();
    boolean keptForTheRead = host.files.disk().files().contains(table);
    gate.open();
    assertThat(keptForTheRead).isTrue();
    assertThat(read.get()).isEqualTo(longValue());
    host.scheduler.runUntilIdle();
    assertThat(host.files.disk().files()).doesNotContain(table);
  }

  @Test
  void aDescriptorIsNotTakenFromAReadInProgress() throws Exception {
    flushLongValue();
    Gate gate = new Gate(Operation.Kind.READ, Outcome.PROCEED);
    Future<byte[]> read = startUntilWaiting(() -> keyspace.get(KEY));
    // A failed open makes the cache give up every descriptor that it can.
    Keyspace other = store.keyspace("b");
    other.put(KEY, KEY);
    store.flush();
    host.files.setInterceptor(Interceptor.on(Operation.Kind.OPEN, Outcome.FAIL_BEFORE));
    assertThatThrownBy(() -> other.get(KEY)).isInstanceOf(StoreException.class);
    gate.open();
    assertThat(read.get()).isEqualTo(longValue());
  }

  @Test
  void aCloseFreesNothingUntilTheLastReadEnds() throws Exception {
    flushLongValue();
    Gate gate = new Gate(Operation.Kind.READ, Outcome.PROCEED);
    Future<byte[]> read = startUntilWaiting(() -> keyspace.get(KEY));
    Future<?> closed = startUntilWaiting(Executors.callable(store::close));
    boolean closedEarly = closed.isDone();
    gate.open();
    assertThat(closedEarly).isFalse();
    assertThat(read.get()).isEqualTo(longValue());
    closed.get();
  }

  /** A value too long for the cache is read every time, after the index has been loaded here. */
  private Path flushLongValue() {
    keyspace.put(KEY, longValue());
    store.flush();
    assertThat(keyspace.get(KEY)).isEqualTo(longValue());
    return Seams.engine(store).views.current().tables().all().iterator().next().path();
  }

  private static byte[] longValue() {
    return Text.bytes("long".repeat(300_000));
  }

  private boolean writeDurably(String value) {
    store.write(new Batch().put(keyspace, KEY, Text.bytes(value)), Durability.POWER_LOSS);
    return true;
  }

  /** Being blocked on a monitor does not count, since loading a class can cause that. */
  private static <T> Future<T> startUntilWaiting(Callable<T> call) {
    return startUntil(call, Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING));
  }

  /** Runs a call on a new thread, and returns once that is in one of the states or has ended. */
  private static <T> Future<T> startUntil(Callable<T> call, Set<Thread.State> states) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = Thread.ofPlatform().daemon().start(task);
    for (int attempt = 0; thread.isAlive() && !states.contains(thread.getState()); attempt++) {
      Waiting.backOff(attempt);
    }
    return task;
  }

  /** Holds the next operation of one kind until it is opened, and counts all of that kind. */
  private final class Gate {
    final AtomicInteger arrivals = new AtomicInteger();
    private final Semaphore opened = new Semaphore(0);

    Gate(Operation.Kind kind, Outcome outcome) {
      host.files.setInterceptor(operation -> {
        if (operation.kind() != kind || arrivals.incrementAndGet() > 1) {
          return Outcome.PROCEED;
        }
        opened.acquireUninterruptibly();
        return outcome;
      });
    }

    void open() {
      opened.release();
    }
  }
}
