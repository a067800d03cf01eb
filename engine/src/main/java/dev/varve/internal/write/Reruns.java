package dev.varve.internal.write;

import dev.varve.internal.entry.Footprint;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a transaction that has conflicted runs again: at once, in a turn that holds other
 * writers back, or not at all.
 */
public final class Reruns {
  private static final int MAX_ATTEMPTS = 100;
  private static final int ATTEMPTS_BEFORE_TURN = 2;

  /**
   * After this many attempts a turn covers all that the transaction read. One that conflicts on
   * different keys each time, as at the head of a queue, gains nothing from holding just those.
   */
  private static final int ATTEMPTS_BEFORE_ALL_READS = 10;

  /**
   * After this many turns have timed out, it takes no more. The function may be waiting for a write
   * that its own turn holds back.
   */
  private static final int MAX_TURNS_RUN_OUT = 3;

  /** A turn lasts this many times as long as the last attempt did. */
  private static final int SLACK = 4;

  /**
   * The turn that it has or waits for. The caller first ends that by setting a field, which cannot
   * fail.
   */
  public Turns.@Nullable Turn turn;

  private final Turns turns;
  private Footprint lost = Footprint.NONE;
  private int attempts;
  private int turnsRunOut;
  private long attemptStartNanos;

  public Reruns(Turns turns) {
    this.turns = turns;
  }

  /** Takes note of a conflict. Returns, perhaps after a wait, whether to try again. */
  public boolean prepare(Footprint conflicts, Supplier<Footprint> reach) {
    if (++attempts == MAX_ATTEMPTS) {
      return false;
    }
    long attemptNanos = System.nanoTime() - attemptStartNanos;
    if (!conflicts.isEmpty()) {
      lost = lost.and(attempts < ATTEMPTS_BEFORE_ALL_READS ? conflicts : reach.get());
    }
    if (turn != null && turn.hasRunOut()) {
      turnsRunOut++;
      end();
    }
    if (attempts >= ATTEMPTS_BEFORE_TURN && !lost.isEmpty() && turnsRunOut < MAX_TURNS_RUN_OUT) {
      // An attempt that outlasted any turn may only have queued for a core behind its rivals. It
      // tries a short turn, for which they wait in line.
      long nanos =
          attemptNanos < Turns.MAX_NANOS
              ? Math.clamp(SLACK * attemptNanos, Turns.MIN_NANOS, Turns.MAX_NANOS)
              : Turns.MIN_NANOS;
      if (turn != null) {
        turn.renew(lost, nanos);
      } else {
        turn = turns.create(lost);
        if (!turns.start(turn, lost, nanos)) {
          end();
        }
      }
    }
    attemptStartNanos = System.nanoTime();
    return true;
  }

  /** Gives up its turn, if it has one. */
  public void end() {
    if (turn != null) {
      turns.end(turn);
      turn = null;
    }
  }
}
