package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.error.ConflictException;
import dev.varve.internal.scheduler.Scheduler.Lane;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.observe.LevelStats;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps, jumps and corrections of the system's clock and of the application's. */
class WrongClockTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Duration YEAR = ofDays(365);
  private static final int ROWS = 100;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private SimulatedFileSystem files = new SimulatedFileSystem(1);
  private Duration systemError = Duration.ZERO;
  private Duration ownError = Duration.ZERO;
  private final Options system = Options.defaults();
  private final Options own = system.withClock(() -> trueTime().plus(ownError));
  private Store store;
  private Keyspace rows;

  @BeforeEach
  void create() {
    scheduler.setWallClock(() -> trueTime().plus(systemError).toEpochMilli());
    open(system);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aStepBackOfAMinuteIsWaitedOutAcrossAReopenAndALargerOneIsFollowed() {
    fill(ofSeconds(10));
    store.flush();
    scheduler.advance(ofSeconds(10));
    assertVisible(0);
    systemError = ofMinutes(-1);
    assertVisible(0);
    open(system.readOnly());
    assertVisible(0);
    systemError = systemError.minusMillis(1);
    assertVisible(ROWS);
    open(system.readOnly());
    assertVisible(ROWS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeaseThatWasSeenToExpireDoesNotReturnAfterACrash(boolean bySync) {
    rows.put(key(0), key(0), trueTime().plusSeconds(100));
    store.sync();
    scheduler.advance(ofSeconds(100));
    assertThat(rows.get(key(0))).isNull();
    if (bySync) {
      store.sync();
    } else {
      scheduler.step(Lane.SYNC);
    }
    crash();
    systemError = ofSeconds(-30);
    open(system);
    assertVisible(0);
  }

  @Test
  void readsThatMeetNoExpiryWriteNothing() {
    fill(ofDays(1));
    store.flush();
    pass(ofSeconds(2));
    long before = manifestBytes();
    for (int second = 0; second < 5; second++) {
      assertThat(rows.contains(key(0))).isTrue();
      pass(ofSeconds(1));
      store.sync();
    }
    assertThat(manifestBytes()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJumpThatIsCorrectedWithinTheHourCostsNoRow(boolean whileClosed) {
    fill(ofDays(1));
    store.flush();
    rows.put(key(0), key(0), trueTime().plus(ofDays(1)));
    if (whileClosed) {
      store.close();
    }
    systemError = YEAR;
    if (whileClosed) {
      open(system);
    }
    assertVisible(0);
    store.flush();
    rows.compactRecent();
    pass(ofMinutes(30));
    open(system);
    pass(ofMinutes(29));
    assertVisible(0);

    systemError = Duration.ZERO;

    assertVisible(ROWS);
    open(system);
    assertVisible(ROWS);
  }

  @Test
  void aJumpIsBelievedAfterAnHourAndWhatExpiresMeanwhileIsReclaimed() {
    fill(ofMinutes(5));
    store.flush();
    store.keyspace("other").put(key(0), key(0), trueTime().plus(ofDays(1)));
    store.flush();
    systemError = YEAR;
    pass(ofMinutes(59));
    assertThat(entriesOnDisk()).isOne();
    pass(ofMinutes(3));
    assertThat(entriesOnDisk()).isZero();
  }

  @Test
  void aSecondJumpWaitsItsOwnHour() {
    fill(ofDays(2));
    store.flush();
    systemError = ofDays(1);
    pass(ofMinutes(50));
    systemError = YEAR;
    pass(ofMinutes(59));
    systemError = Duration.ZERO;
    assertVisible(ROWS);
  }

  @Test
  void aStoreThatIsOnlyEverOpenForASecondReclaims() {
    fill(ofMinutes(15));
    store.flush();
    for (int run = 0; run < 15; run++) {
      store.close();
      scheduler.advance(ofMinutes(10));
      open(system);
      pass(ofSeconds(1));
    }
    assertThat(entriesOnDisk()).isZero();
  }

  @Test
  void compactReclaimsAtOnceAndLaterWritesFollowTheCorrection() {
    fill(ofDays(1));
    store.keyspace("other").put(key(0), key(0), trueTime().plus(ofDays(1)));
    systemError = YEAR;
    rows.compact(Range.all());
    pass(ofSeconds(5));
    assertThat(entriesOnDisk()).isOne();
    systemError = Duration.ZERO;
    fill(ofHours(1));
    assertVisible(ROWS);
  }

  @Test
  void aLaterSnapshotWithAnEarlierTimeKeepsItsRows() {
    fill(ofDays(1));
    systemError = YEAR;
    try (Snapshot ahead = store.snapshot()) {
      systemError = Duration.ZERO;
      try (Snapshot corrected = store.snapshot()) {
        systemError = YEAR;
        rows.compact(Range.all());
        assertThat(count(ahead.view(rows))).isZero();
        assertThat(count(corrected.view(rows))).isEqualTo(ROWS);
      }
    }
  }

  /** The clock is corrected after each number of the job's steps in turn. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobUnderWayTakesNoRowFromASnapshotThatFollowsACorrection(boolean dropsTable) {
    for (int steps = 0; steps < 5; steps++) {
      store.dropKeyspace("rows");
      rows = store.keyspace("rows");
      for (int row = 0; row < ROWS; row++) {
        boolean stays = row == 0 && !dropsTable;
        rows.put(key(row), Rows.value(row, 1, 4000), stays ? Instant.MAX : inTenMinutes());
      }
      store.flush();
      scheduler.advance(ofMinutes(10));
      for (int step = 0; step < steps; step++) {
        scheduler.step(Lane.COMPACTION);
      }
      systemError = systemError.minusMinutes(9);
      try (Snapshot snapshot = store.snapshot()) {
        long before = count(snapshot.view(rows));
        scheduler.runUntilIdle();
        assertThat(count(snapshot.view(rows))).as("after %d steps", steps).isEqualTo(before);
      }
      rows.put(key(ROWS), key(0), inTenMinutes().minusSeconds(599));
      assertThat(rows.contains(key(ROWS))).as("the correction is followed").isTrue();
    }
  }

  @Test
  void aRowThatReturnsSinceItWasMissedIsAConflict() {
    fill(ofDays(1));
    systemError = YEAR;
    try (Transaction transaction = store.begin()) {
      assertThat(count(transaction.view(rows))).isZero();
      systemError = Duration.ZERO;
      assertThatThrownBy(transaction.put(rows, key(0), key(0))::commit)
          .isInstanceOf(ConflictException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionsOwnWriteThatReturnsIsAConflictToo(boolean scans) {
    systemError = YEAR;
    try (Transaction transaction = store.begin()) {
      View view = transaction.put(rows, key(0), key(0), START.plus(ofDays(1))).view(rows);
      assertThat(scans ? count(view) > 0 : view.contains(key(0))).isFalse();
      systemError = Duration.ZERO;
      assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
    }
  }

  @Test
  void aClockThatAgreesWithTheSystemsLeavesNoTraceEvenIfItJumps() {
    open(own);
    fill(ofHours(1));
    ownError = YEAR;
    pass(ofSeconds(2));
    assertVisible(0);
    store.flush();
    open(system);
    assertThat(store.stats().timeStoppedAt()).isEmpty();
    assertVisible(ROWS);
    scheduler.advance(ofHours(1));
    assertVisible(0);
  }

  @Test
  void aStoreWhoseClockWasFarFromTheSystemsStandsStillWithoutIt() {
    ownError = YEAR.negated();
    open(own);
    Instant stopped = trueTime().plus(ownError);
    rows.put(key(0), key(0), stopped.plusSeconds(1));
    for (int opens = 0; opens < 2; opens++) {
      open(system);
      pass(ofHours(2));
      rows.compact(Range.all());
      assertVisible(1);
      assertThat(store.stats().timeStoppedAt()).contains(stopped);
      assertThat(store.stats().toString()).contains("stands still at " + stopped);
    }
    ownError = Duration.ZERO;
    open(own);
    open(system);
    assertVisible(0);
  }

  @Test
  void aClockThatFallsBehindIsRecordedAsFarBeforeACrash() {
    Instant fixed = trueTime();
    open(system.withClock(() -> fixed));
    rows.put(key(0), key(0), fixed.plusSeconds(1));
    pass(ofMinutes(2));
    crash();
    open(system);
    assertVisible(1);
  }

  @Test
  void aStoreThatStandsStillReclaimsNothingByARecordedJump() {
    ownError = YEAR.negated();
    open(own);
    rows.put(key(0), key(0), trueTime().plus(ownError).plus(ofDays(1)));
    ownError = YEAR;
    pass(ofSeconds(2));
    open(system);
    pass(ofHours(2));
    rows.compact(Range.all());
    ownError = YEAR.negated();
    open(own);
    assertVisible(1);
  }

  private Instant trueTime() {
    return START.plusNanos(scheduler.nanoTime());
  }

  private Instant inTenMinutes() {
    return trueTime().plus(systemError).plus(ofMinutes(10));
  }

  private void open(Options options) {
    if (store != null) {
      store.close();
    }
    store =
        Seams.open(
            Path.of("/store"),
            options.withBudget(Budget.ofBytes(16 << 20)),
            new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024));
    rows = store.keyspace("rows");
  }

  private void crash() {
    SimulatedFileSystem image = files.afterPowerLoss(Survival.NONE);
    store.close();
    files = image;
  }

  private void fill(Duration life) {
    for (int row = 0; row < ROWS; row++) {
      rows.put(key(row), key(row), trueTime().plus(life));
    }
  }

  /** Lets time pass, with all background work done each minute. */
  private void pass(Duration time) {
    for (long left = time.toSeconds(); left > 0; left -= 60) {
      scheduler.advance(ofSeconds(Math.min(left, 60)));
      scheduler.step(Lane.SYNC);
      scheduler.runUntilIdle();
    }
  }

  private void assertVisible(int expected) {
    assertThat(rows.contains(key(0))).isEqualTo(expected > 0);
    assertThat(count(rows)).isEqualTo(expected);
  }

  private long manifestBytes() {
    return files.disk().read(Path.of("/store/varve.manifest")).length;
  }

  private long entriesOnDisk() {
    return store.stats().levels().stream().mapToLong(LevelStats::entries).sum();
  }

  private static long count(View view) {
    return view.scan(Range.all(), Stream::count);
  }
}
