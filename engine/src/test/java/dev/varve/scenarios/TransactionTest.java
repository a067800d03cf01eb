package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Transaction;
import dev.varve.error.ConflictException;
import dev.varve.testing.Crowd;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions on real threads. */
class TransactionTest extends Scenario {
  private static final byte[] EMPTY = {};

  @BeforeEach
  void openStore() {
    open(withBuffersOf(64 << 10).withClock(clock));
  }

  @Test
  void aHotCounterLosesNoIncrementAndStarvesNobody() throws InterruptedException {
    rows.put(key(0), key(0));
    LongAdder attempts = new LongAdder();

    new Crowd(1)
        .repeat(
            8,
            500,
            _ ->
                store.transact(transaction -> {
                  attempts.increment();
                  long count = numberOf(transaction.view(rows).get(key(0)));
                  LockSupport.parkNanos(1); // Lets another thread in, on one core too.
                  return transaction.put(rows, key(0), key(count + 1));
                }))
        .run();

    assertThat(rows.get(key(0))).isEqualTo(key(4000));
    assertThat(store.stats().conflicts()).isPositive().isEqualTo(attempts.sum() - 4000);
    assertThat(store.stats().openHandles()).isZero();
  }

  /** Each leaves only if the other stays. They write different keys. */
  @Test
  void twoOnCallNeverBothLeave() throws InterruptedException {
    for (int round = 0; round < 50; round++) {
      rows.put(key(0), EMPTY);
      rows.put(key(1), EMPTY);

      race(
          (transaction, me) -> transaction.view(rows).contains(key(1 - me)),
          (transaction, me) -> transaction.delete(rows, key(me)));

      assertThat(count(rows, Range.all())).isOne();
    }
    assertThat(store.stats().conflicts()).isEqualTo(50);
  }

  /** Each books the room only if nobody has: the other's row is a phantom. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEmptyRangeIsBookedOnce(boolean backward) throws InterruptedException {
    for (int room = 0; room < 50; room++) {
      long first = 10L * room;
      Range bookings = Range.between(key(first), key(first + 10));

      race(
          (transaction, _) -> {
            try (Cursor cursor = transaction.view(rows).cursor(bookings)) {
              return !(backward ? cursor.previous() : cursor.next());
            }
          },
          (transaction, me) -> transaction.put(rows, key(first + me), EMPTY));

      assertThat(count(rows, bookings)).isOne();
    }
  }

  @Test
  void flushesCompactionsAndOtherKeysCauseNoConflict() {
    fill(100, 100);
    try (Transaction transaction = store.begin()) {
      assertThat(count(transaction.view(rows), Range.until(key(50)))).isEqualTo(50);
      rows.put(key(50), value(50, 2, 100));
      rows.deleteRange(Range.from(key(60)));
      rows.compact(Range.all());

      transaction.delete(rows, key(0)).commit();
    }
    assertThat(count(rows, Range.all())).isEqualTo(59);
  }

  @Test
  void aRowThatExpiredSinceItWasReadIsAConflict() {
    Instant expiry = clock.inAnHour();
    rows.put(key(0), EMPTY, expiry);
    try (Transaction transaction = store.begin()) {
      assertThat(transaction.view(rows).contains(key(0))).isTrue();
      clock.set(expiry);

      assertThatThrownBy(transaction.put(rows, key(1), EMPTY)::commit)
          .isInstanceOf(ConflictException.class);
    }
    assertThat(count(rows, Range.all())).isZero();
  }

  @Test
  void transactGivesUpInTheEnd() {
    Function<Transaction, Object> selfDefeating =
        transaction -> {
          transaction.view(rows).get(key(0));
          CompletableFuture.runAsync(() -> rows.put(key(0), EMPTY)).join();
          return transaction.put(rows, key(1), EMPTY);
        };

    assertThatThrownBy(() -> store.transact(selfDefeating)).isInstanceOf(ConflictException.class);

    assertThat(store.stats().conflicts()).isEqualTo(100);
    assertThat(rows.get(key(1))).isNull();
  }

  @Test
  void aFunctionThatThrowsWritesNothing() {
    RuntimeException bug = new UnsupportedOperationException();
    Function<Transaction, Object> broken =
        transaction -> {
          transaction.put(rows, key(1), EMPTY);
          throw bug;
        };

    assertThatThrownBy(() -> store.transact(broken)).isSameAs(bug);

    assertThat(rows.get(key(1))).isNull();
    assertThat(store.stats().openHandles()).isZero();
  }

  /** Two threads write if their condition holds. Both have read before either commits. */
  private void race(
      BiPredicate<Transaction, Integer> condition, BiConsumer<Transaction, Integer> write)
      throws InterruptedException {
    Phaser bothHaveRead = new Phaser(2);
    Crowd crowd = new Crowd(1);
    for (int me : List.of(0, 1)) {
      Function<Transaction, Boolean> attempt =
          transaction -> {
            boolean holds = condition.test(transaction, me);
            if (bothHaveRead.getPhase() == 0) {
              bothHaveRead.arriveAndAwaitAdvance();
            }
            if (holds) {
              write.accept(transaction, me);
            }
            return holds;
          };
      crowd.repeat(1, 1, _ -> store.transact(attempt));
    }
    crowd.run();
  }
}
