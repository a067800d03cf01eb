package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.error.ConflictException;
import dev.varve.testing.Crowd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The turn of a transaction that keeps conflicting. */
class TurnTest extends Scenario {
  private static final byte[] HOT = key(1);

  private final ExecutorService others = Executors.newCachedThreadPool();
  private final AtomicInteger attempts = new AtomicInteger();

  @BeforeEach
  void openStore() {
    open(options);
  }

  @AfterEach
  void endThreads() {
    others.close();
  }

  @Test
  void itHoldsBackWritesToTheLostKeyUntilItHasCommitted() {
    List<Future<?>> held = new ArrayList<>();

    store.transact(transaction -> {
      loseTwice();
      if (attempts.get() == 3) {
        held.add(startHeldBack(() -> rows.put(HOT, key(9))));
        held.add(startHeldBack(() -> rows.deleteRange(Range.between(HOT, key(2)))));
      }
      return transaction.put(rows, key(5), HOT);
    });

    assertThat(held).allSatisfy(it -> assertThat(it).succeedsWithin(Duration.ofMinutes(1)));
    assertThat(attempts).hasValue(3);
    assertThat(store.stats().turnWaits()).isEqualTo(2).isEqualTo(store.stats().stalls());
    assertThat(store.stats().turnWaitTime()).isPositive();
    assertThat(store.stats().toString()).contains("turns");
  }

  @Test
  void itHoldsBackNothingElseAndEndsWithItsTransaction() {
    Keyspace other = store.keyspace("other");

    assertThatIllegalStateException()
        .isThrownBy(() ->
            store.transact(transaction -> {
              rows.get(key(2));
              loseTwice();
              if (attempts.get() == 3) {
                elsewhere(() -> rows.put(key(2), HOT));
                elsewhere(() -> other.put(HOT, HOT));
                elsewhere(() -> store.transact(it -> it.put(rows, key(3), it.view(rows).get(HOT))));
                throw new IllegalStateException("It gives up");
              }
              return transaction.put(rows, key(5), HOT);
            }));
    elsewhere(() -> rows.put(HOT, HOT));

    assertThat(store.stats().stalls()).isZero();
  }

  /** Its function waits for a write that its own turn holds back. */
  @Test
  void oneThatRunsOutLetsTheWriteThroughAndIsSoonGivenUp() {
    assertThatThrownBy(() ->
            store.transact(transaction -> {
              rows.get(HOT);
              elsewhere(() -> rows.put(HOT, HOT));
              return transaction.put(rows, key(5), HOT);
            }))
        .isInstanceOf(ConflictException.class);

    assertThat(store.stats().conflicts()).isEqualTo(100);
    assertThat(store.stats().turnWaits()).isBetween(1L, 3L);
  }

  @Test
  void oneThatLosesOtherKeysEachTimeGetsAllThatItRead() {
    store.transact(transaction -> {
      IntStream.range(0, 200).forEach(i -> rows.get(key(i)));
      byte[] next = key(attempts.incrementAndGet());
      if (attempts.get() <= 10) {
        elsewhere(() -> rows.put(next, HOT));
      } else {
        var _ = startHeldBack(() -> rows.put(next, HOT));
      }
      return transaction.put(rows, key(500), HOT);
    });

    assertThat(attempts).hasValue(11);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatKeepsLosingTheHeadOfAQueueGetsTheWholeQueue(boolean forward) {
    IntStream.range(0, 200).forEach(i -> rows.put(key(i), HOT));
    store.transact(transaction -> {
      byte[] head;
      try (Cursor cursor = rows.cursor(Range.all())) {
        assertThat(forward ? cursor.next() : cursor.previous()).isTrue();
        head = cursor.key();
      }
      if (attempts.incrementAndGet() <= 10) {
        elsewhere(() -> rows.delete(head));
      } else {
        var _ = startHeldBack(() -> rows.delete(head));
      }
      return transaction.delete(rows, head);
    });

    assertThat(attempts).hasValue(11);
  }

  @Test
  void manyOnOneKeyBesideAPlainWriterAllCommit() throws InterruptedException {
    rows.put(key(0), key(0));

    new Crowd(1)
        .repeatVirtually(
            200,
            3,
            _ ->
                store.transact(transaction -> {
                  rows.get(HOT);
                  long count = numberOf(rows.get(key(0)));
                  LockSupport.parkNanos(500_000);
                  return transaction.put(rows, key(0), key(count + 1));
                }))
        .meanwhile(
            1,
            _ -> {
              rows.put(HOT, HOT);
              LockSupport.parkNanos(100_000);
            })
        .run();

    assertThat(rows.get(key(0))).isEqualTo(key(600));
  }

  /** All have read the key before any commits, and the first to get a turn outlasts it. */
  @Test
  void aTurnThatRunsOutDoesNotSetOffItsWholeLine() throws InterruptedException {
    int threads = 3000;
    rows.put(HOT, key(0));
    CyclicBarrier twice = new CyclicBarrier(threads, () -> elsewhere(() -> rows.put(HOT, key(0))));

    new Crowd(1)
        .repeatVirtually(
            threads,
            1,
            _ -> {
              AtomicInteger own = new AtomicInteger();
              store.transact(transaction -> {
                byte[] count = rows.get(HOT);
                if (own.incrementAndGet() <= 2) {
                  uncheck(twice::await);
                } else {
                  if (attempts.incrementAndGet() == 1) {
                    while (attempts.get() == 1) {
                      LockSupport.parkNanos(1_000_000);
                    }
                  }
                  LockSupport.parkNanos(100_000);
                }
                return transaction.put(rows, HOT, key(numberOf(count) + 1));
              });
            })
        .run();

    assertThat(rows.get(HOT)).isEqualTo(key(threads));
    assertThat(store.stats().conflicts()).isLessThan(5L * threads);
  }

  /** As when the functions take a lock that the last in line holds. */
  @Test
  void aLineWhoseTurnsWaitForThoseBehindThemIsDismissed() throws InterruptedException {
    int threads = 1000;
    AtomicInteger nextKey = new AtomicInteger(10);
    CyclicBarrier all =
        new CyclicBarrier(
            threads,
            () -> {
              if (attempts.incrementAndGet() <= 2) {
                elsewhere(() -> rows.put(HOT, HOT));
              }
            });

    new Crowd(1)
        .repeatVirtually(
            threads,
            1,
            _ -> {
              byte[] ownKey = key(nextKey.getAndIncrement());
              AtomicInteger own = new AtomicInteger();
              store.transact(transaction -> {
                rows.get(HOT);
                if (own.incrementAndGet() <= 3) {
                  uncheck(() -> all.await(1, TimeUnit.MINUTES));
                }
                return transaction.put(rows, ownKey, HOT);
              });
            })
        .run();

    assertThat(store.stats().conflicts()).isEqualTo(2L * threads);
  }

  private static void uncheck(Callable<?> call) {
    try {
      call.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads the hot key, which another thread then changes in the first two attempts. */
  private void loseTwice() {
    rows.get(HOT);
    if (attempts.incrementAndGet() <= 2) {
      elsewhere(() -> rows.put(HOT, HOT));
    }
  }

  private void elsewhere(Runnable write) {
    CompletableFuture.runAsync(write, others).join();
  }

  /** Returns once the write waits for a turn, or has ended. */
  private Future<?> startHeldBack(Runnable write) {
    FutureTask<?> task = new FutureTask<>(write, null);
    Thread writer = Thread.ofPlatform().start(task);
    while (writer.isAlive() && writer.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    return task;
  }
}
