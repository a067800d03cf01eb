package dev.varve.internal.write;

import dev.varve.internal.write.Turns.Turn;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The turns that wait for the same key. Only the first watches the clock, and a turn that ends
 * wakes only that one, so a long line costs no more per turn than a short one. The lock of {@link
 * Turns} guards it.
 */
@SuppressWarnings("ReferenceEquality")
final class TurnLine {
  /** The others poll only in case a wake-up is lost: together about a thousand times a second. */
  private static final long POLL_NANOS_PER_WAITER = 1_000_000;

  private final SequencedSet<Turn> waiting = new LinkedHashSet<>();

  private long longestPollNanos;

  /** The last to have started. */
  private @Nullable Turn running;

  /** The last that ran out before it ended, so that the next one started beside it. */
  private @Nullable Turn overdue;

  /**
   * Puts a turn in line if it is new, and returns how long it should now wait. After 0 it has left
   * the line: to start, unless it is over.
   *
   * @param isUrgent whether it goes to the front
   */
  long nanosToWait(Turn turn, boolean isUrgent) {
    if (turn.isOver) {
      return 0;
    } else if (isUrgent) {
      waiting.addFirst(turn);
    } else {
      waiting.add(turn);
    }
    if (first() != turn) {
      long nanos = Turns.MIN_NANOS + waiting.size() * POLL_NANOS_PER_WAITER;
      longestPollNanos = Math.max(longestPollNanos, nanos);
      return nanos;
    }
    if (running != null && !running.isOver) {
      long nanos = running.nanosLeft();
      if (nanos > 0) {
        return nanos;
      } else if (overdue != null && !overdue.isOver) {
        dismiss();
        return 0;
      }
      overdue = running;
    }
    running = turn;
    waiting.remove(turn);
    if (longestPollNanos > 2 * Turns.MIN_NANOS) {
      wakeFirst(); // It has to watch the clock from now on.
    }
    return 0;
  }

  void wakeFirst() {
    Turn first = first();
    if (first != null) {
      LockSupport.unpark(first.owner);
    }
  }

  boolean isEmpty() {
    return first() == null && (running == null || running.isOver);
  }

  /**
   * Two turns that are stuck at once may be waiting for a thread in line. So all that wait run once
   * without a turn. Starting all their turns would make each write pass every one of them.
   */
  private void dismiss() {
    running = null;
    overdue = null;
    for (Turn turn = first(); turn != null; turn = first()) {
      turn.isOver = true;
      LockSupport.unpark(turn.owner);
    }
  }

  private @Nullable Turn first() {
    while (!waiting.isEmpty() && waiting.getFirst().isOver) {
      waiting.removeFirst();
    }
    return waiting.isEmpty() ? null : waiting.getFirst();
  }
}
