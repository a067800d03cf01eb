package dev.varve.internal.txn;

import dev.varve.error.ConflictException;
import dev.varve.internal.work.Waiting;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reruns transactions that conflict. One that keeps losing takes a turn that new ones wait behind,
 * so that a hot key starves nobody.
 */
public final class Reruns {
  private static final int MAX_ATTEMPTS = 100;
  private static final int ATTEMPTS_BEFORE_TURN = 2;

  /**
   * The turn only helps. Waiting for it without end could deadlock with the application's locks.
   */
  private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  final ReentrantLock turn = new ReentrantLock(true);

  /** Runs an attempt until it throws no {@link ConflictException}, or has done so too often. */
  public <R extends @Nullable Object> R run(Supplier<R> attempt) {
    boolean hasTurn = false;
    try {
      for (int attempts = 0; ; attempts++) {
        if (attempts >= ATTEMPTS_BEFORE_TURN) {
          hasTurn = hasTurn || Waiting.tryLock(turn, MAX_WAIT_NANOS);
        } else if (turn.isLocked() && Waiting.tryLock(turn, MAX_WAIT_NANOS)) {
          turn.unlock(); // Keeping it would make every later newcomer queue too.
        }
        try {
          return attempt.get();
        } catch (ConflictException conflict) {
          if (attempts + 1 == MAX_ATTEMPTS) {
            throw conflict;
          }
        }
      }
    } finally {
      if (hasTurn) {
        turn.unlock();
      }
    }
  }
}
