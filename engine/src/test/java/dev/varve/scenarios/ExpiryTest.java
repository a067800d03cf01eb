package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Expiry is exact, and no result depends on when a flush or compaction ran. */
class ExpiryTest extends Scenario {
  private static final byte[] KEY = key(1);

  private final Instant expiry = clock.inAnHour();
  private final Options counting = withMerger(Merger.longSum()).withClock(clock);

  @Test
  void anExpiredPutNeverUncoversAnOlderValue() {
    withUpkeepAnywhere(
        () -> {
          rows.put(KEY, bytes("v1"));
          store.flush();
        },
        () -> rows.put(KEY, bytes("v2"), expiry),
        () -> clock.set(expiry.minusMillis(1)),
        () -> assertRow(bytes("v2")),
        () -> clock.set(expiry),
        () -> assertRow(null));
  }

  @Test
  void aCounterStartsAgainAfterItsExpiry() {
    withUpkeepAnywhere(
        () -> rows.put(KEY, key(5), expiry),
        () -> rows.merge(KEY, key(1), expiry),
        () -> assertRow(key(6)),
        () -> clock.set(expiry),
        () -> rows.merge(KEY, key(1)),
        () -> assertRow(key(1)));
  }

  @Test
  void aSnapshotKeepsItsOwnTime() {
    open(counting);
    rows.put(KEY, key(5), expiry);
    try (Snapshot snapshot = store.snapshot()) {
      clock.set(expiry);
      rows.compact(Range.all());

      assertThat(snapshot.view(rows).get(KEY)).isEqualTo(key(5));
      assertRow(null);
    }
  }

  @Test
  void aStepBackOfAMinuteIsWaitedOut() {
    open(counting);
    rows.put(KEY, key(5), expiry);
    clock.set(expiry);
    assertRow(null);

    clock.set(expiry.minusSeconds(60));

    assertRow(null);
  }

  /** The test's clock is years behind the system's, by which both rows would have expired. */
  @Test
  void withoutItsClockAStoresTimeStandsStill() {
    open(counting);
    rows.put(key(0), key(4), expiry);
    rows.put(KEY, key(5), expiry.plusMillis(1));
    store.flush();
    clock.set(expiry);
    assertRow(key(5));

    for (Options clockless : List.of(options.readOnly(), options, options)) {
      open(clockless);
      assertRow(key(5));
    }
    rows.compact(Range.all());
    assertRow(key(5));

    clock.set(expiry.plusMillis(1));
    open(counting);
    assertRow(null);
  }

  /** Runs the steps once for each kind of upkeep at each place between them, and at all places. */
  private void withUpkeepAnywhere(Runnable... steps) {
    Instant start = clock.instant();
    List<Runnable> upkeep =
        List.of(() -> store.flush(), () -> rows.compact(Range.all()), () -> open(counting));
    for (Runnable chore : upkeep) {
      for (int place = 0; place <= steps.length; place++) {
        clock.set(start);
        open(counting);
        store.dropKeyspace(ROWS);
        rows = store.keyspace(ROWS);
        for (int step = 0; step < steps.length; step++) {
          if (step == place || place == steps.length) {
            chore.run();
          }
          steps[step].run();
        }
      }
    }
  }

  /** The only row, or none, by a get and by a cursor from either end. */
  private void assertRow(byte[] expected) {
    assertThat(rows.get(KEY)).isEqualTo(expected);
    try (Cursor forward = rows.cursor(Range.all());
        Cursor backward = rows.cursor(Range.all())) {
      assertThat(forward.next() ? forward.value() : null).isEqualTo(expected);
      assertThat(backward.previous() ? backward.value() : null).isEqualTo(expected);
    }
  }
}
