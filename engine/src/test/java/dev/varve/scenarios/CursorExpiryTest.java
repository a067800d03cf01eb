package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.options.KeyspaceOptions;
import dev.varve.spi.Merger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A cursor tells when each row first changes and when it goes, wherever its parts lie. */
class CursorExpiryTest extends Scenario {
  private final Instant early = clock.inAnHour();
  private final Instant late = early.plusSeconds(60);
  private final List<String> expected =
      List.of("never never", "early late", "late late", "early never", "late late", "early early");

  @BeforeEach
  void addRows() {
    KeyspaceOptions separating =
        KeyspaceOptions.defaults().withMerger(Merger.append()).withValueSeparation(1024);
    open(options.withClock(clock).withKeyspace(ROWS, separating));
    rows.put(key(0), key(0));
    rows.put(key(1), value(1, 1, 4096), late);
    rows.merge(key(1), key(1), early);
    rows.put(key(2), value(2, 1, 4096), late);
    rows.merge(key(3), key(3), early);
    rows.merge(key(3), key(3));
    rows.merge(key(4), key(4), late);
    rows.merge(key(4), key(4), late);
    rows.put(key(5), key(5));
    rows.put(key(5), key(5), early);
  }

  @Test
  void inMemoryAndInTables() {
    assertThat(times(rows)).isEqualTo(expected);
    store.flush();
    assertThat(times(rows)).isEqualTo(expected);
    rows.compact(Range.all());
    assertThat(times(rows)).isEqualTo(expected);
  }

  @Test
  void partsThatHaveExpiredCountOnlyInAnEarlierSnapshot() {
    try (Snapshot snapshot = store.snapshot()) {
      clock.set(early);
      rows.compact(Range.all());

      assertThat(times(snapshot.view(rows))).isEqualTo(expected);
      assertThat(times(rows))
          .containsExactly("never never", "late late", "late late", "never never", "late late");
    }
  }

  @Test
  void aTransactionSeesItsOwnWrites() {
    try (Transaction transaction = store.begin()) {
      transaction.merge(rows, key(0), key(0), late);
      transaction.put(rows, key(1), key(1), early);

      assertThat(times(transaction.view(rows)))
          .startsWith("late never", "early early", "late late");
    }
  }

  @Test
  void aRowKeepsItsTimesWhenItsFilesAreReplaced() {
    store.flush();
    try (Cursor cursor = rows.cursor(Range.all())) {
      cursor.seek(key(1));
      rows.put(key(1), key(1));
      rows.compact(Range.all());

      assertThat(times(cursor)).isEqualTo("early late");
      assertThat(cursor.value()).endsWith(key(1));
      assertThat(times(cursor)).isEqualTo("early late");
    }
  }

  /** Walks there and back, which must agree. */
  private List<String> times(View view) {
    List<String> forward = new ArrayList<>();
    List<String> backward = new ArrayList<>();
    try (Cursor cursor = view.cursor(Range.all())) {
      while (cursor.next()) {
        forward.add(times(cursor));
      }
      while (cursor.previous()) {
        backward.addFirst(times(cursor));
      }
    }
    assertThat(backward).isEqualTo(forward);
    return forward;
  }

  private String times(Cursor cursor) {
    return name(cursor.changesAt()) + " " + name(cursor.expiresAt());
  }

  private String name(Optional<Instant> time) {
    return time.map(it -> it.equals(early) ? "early" : it.equals(late) ? "late" : it.toString())
        .orElse("never");
  }
}
