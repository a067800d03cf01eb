package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An interrupt ends a long wait for the background, and harms nothing. Time here is virtual. */
@ExtendWith(QuietWarnings.class)
class InterruptedWaitTest {
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final Host host = new Host(1);
  private final Store store = host.open(Tour.OPTIONS);
  private final Keyspace rows = store.keyspace("rows");

  @AfterEach
  void theStoreIsUnharmed() {
    assertThat(Thread.interrupted()).as("the flag").isTrue();
    Stream.of(Scheduler.Lane.values()).forEach(host.scheduler::resume);
    rows.put(Text.bytes("later"), new byte[1]);
    rows.compact(Range.all());
    store.awaitCompaction();
    assertThat(store.stats().failure()).isEmpty();
    store.close();
    host.assertNothingHeld();
  }

  @Test
  void aStoppedWriteEndsAsNotApplied() {
    host.scheduler.pause(Scheduler.Lane.FLUSH);
    for (int memtable = 0; memtable < 4; memtable++) {
      rows.put(Text.bytes("row " + memtable), new byte[2000]);
    }
    assertEndsAfterGrace(() -> rows.put(Text.bytes("stopped"), new byte[1]));
    assertThat(rows.contains(Text.bytes("stopped"))).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"FLUSH", "COMPACTION"})
  void aRequestedCompactionEnds(Scheduler.Lane stuck) {
    rows.put(Text.bytes("row"), new byte[1]);
    host.scheduler.pause(stuck);
    assertEndsAfterGrace(() -> rows.compact(Range.all()));
    assertThat(rows.contains(Text.bytes("row"))).isTrue();
  }

  @Test
  void soDoTheOtherWaitsForCompaction() {
    rows.put(Text.bytes("row"), new byte[1]);
    store.flush();
    host.scheduler.pause(Scheduler.Lane.COMPACTION);
    assertEndsAfterGrace(rows::compactRecent);
    assertEndsAfterGrace(store::awaitCompaction);
  }

  @Test
  void aFlushFinishesHoweverLongItTakes() {
    rows.put(Text.bytes("row"), new byte[1]);
    host.faults.observe(_ -> host.scheduler.advance(GRACE));
    Thread.currentThread().interrupt();
    store.flush();
    store.sync();
    assertThat(store.stats().flushBytesWritten()).isPositive();
  }

  private void assertEndsAfterGrace(Runnable wait) {
    Thread.currentThread().interrupt();
    long startNanos = host.scheduler.nanoTime();
    assertThatThrownBy(wait::run)
        .isInstanceOfSatisfying(
            StoreException.class, e -> assertThat(e.isOutcomeUnknown()).isFalse())
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Duration.ofNanos(host.scheduler.nanoTime() - startNanos))
        .isBetween(GRACE, GRACE.multipliedBy(2));
  }
}
