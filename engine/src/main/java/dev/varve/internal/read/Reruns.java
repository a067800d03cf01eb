package dev.varve.internal.read;

import dev.varve.error.ConflictException;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import java.util.concurrent.TimeUnit;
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

  final Mutex turn = new Mutex(true);

  /** Runs an attempt until it throws no {@link ConflictException}, or has done so too often. */
  @SuppressWarnings("ReferenceEquality")
  public <R extends @Nullable Object> R run(Supplier<R> attempt) {
    Thread self = Thread.currentThread();
    boolean isNested = turn.owner == self;
    try {
      for (int attempts = 0; ; attempts++) {
        boolean wantsTurn = attempts >= ATTEMPTS_BEFORE_TURN;
        if (turn.owner != self
            && (wantsTurn || turn.isLocked())
            && turn.acquire(Patience.uninterruptible(MAX_WAIT_NANOS))
            && !wantsTurn) {
          turn.release(); // Keeping it would make every later newcomer queue too.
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
      if (turn.owner == self && !isNested) {
        turn.owner = null;
      }
      turn.wakeNext();
    }
  }
}
