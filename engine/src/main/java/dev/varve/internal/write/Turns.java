package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.Footprint;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.stats.Counters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gives a transaction that keeps conflicting a <em>turn</em> at the keys on which it conflicted.
 * During the turn, other threads' writes to those keys wait. All other writes go on.
 *
 * <p>Turns are only an aid to progress: the check at each commit keeps transactions serializable
 * whatever happens here. Every wait is bounded, since an unbounded one could deadlock with the
 * application's locks.
 *
 * <p>Turns with the same first key wait in line. Others start at once, and where their keys
 * overlap, the later turn does not hold back the earlier one's writes.
 */
@SuppressWarnings("ReferenceEquality")
public final class Turns {
  /** The longest turn, and the longest that turns hold one write back. */
  static final long MAX_NANOS = 1_000_000_000;

  /** Enough to outlast a collection, or a wait for a core. */
  static final long MIN_NANOS = 200_000_000;

  /** One transaction's turn. Those that wait for it do so on its monitor. */
  public static final class Turn {
    /** Its owner sets this before calling {@link Turns#end}, since the call could fail. */
    public volatile boolean isOver;

    private final Thread owner = Thread.currentThread();
    private final Line line;
    private volatile Footprint keys = Footprint.NONE;
    private volatile long endNanos;

    /** Its place among the turns that have started; 0 until then. */
    private volatile long number;

    /**
     * Set if an earlier turn in line has timed out. That one may be waiting for those behind it.
     */
    private volatile boolean isRushed;

    private Turn(Line line) {
      this.line = line;
    }

    /** Whether it has started, and its time is up. */
    boolean hasRunOut() {
      return number != 0 && nanosLeft() <= 0;
    }

    /** Holds other keys, for so long from now. */
    void renew(Footprint newKeys, long nanos) {
      keys = newKeys;
      endNanos = System.nanoTime() + nanos;
    }

    private long nanosLeft() {
      return endNanos - System.nanoTime();
    }
  }

  private record Line(long keyspace, Key firstKey) {}

  private final Counters counters;

  @GuardedBy("this")
  private final Map<Line, Turn> lastInLine = new HashMap<>();

  /** In the order of their numbers. Written under the lock. */
  private volatile List<Turn> started = List.of();

  @GuardedBy("this")
  private long lastNumber;

  public Turns(Counters counters) {
    this.counters = counters;
  }

  /** A turn at some keys, which is yet to be started, and in any case to be ended. */
  Turn create(Footprint keys) {
    long keyspace = keys.byKeyspace().numbers().getFirst();
    return new Turn(
        new Line(keyspace, requireNonNull(keys.byKeyspace().get(keyspace)).get(0).start()));
  }

  /** Waits for those before it in line, for as long as they end in time and nobody interrupts. */
  void start(Turn turn, Footprint keys, long nanos) {
    Turn before;
    synchronized (this) {
      before = lastInLine.put(turn.line, turn);
    }
    if (before != null && !before.isOver) {
      long startNanos = System.nanoTime();
      synchronized (before) {
        while (!before.isOver && !turn.isRushed && !turn.owner.isInterrupted()) {
          turn.isRushed = before.hasRunOut() || (before.isRushed && before.number != 0);
          if (!turn.isRushed) {
            Waiting.upTo(before, before.number == 0 ? MIN_NANOS : before.nanosLeft());
          }
        }
      }
      countWait(startNanos);
    }
    turn.renew(keys, nanos);
    synchronized (this) {
      turn.number = ++lastNumber;
      started = Stream.concat(started.stream().filter(it -> !it.isOver), Stream.of(turn)).toList();
    }
    if (turn.isRushed) {
      wakeWaiters(turn);
    }
  }

  /** Lets the writes and turns that wait for one go on. */
  void end(Turn turn) {
    turn.isOver = true;
    synchronized (this) {
      lastInLine.remove(turn.line, turn);
      started = started.stream().filter(it -> !it.isOver).toList();
    }
    wakeWaiters(turn);
  }

  /** Whether a thread's batch must wait. It costs one load while no turn has started. */
  boolean holdBack(WriteBatch batch, Thread writer) {
    List<Turn> turns = started;
    for (int i = 0; i < turns.size() && !isOwn(turns.get(i), writer); i++) {
      if (holdsBack(turns.get(i), batch)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Waits for the turns that hold a batch back now, or until the timeout. It ignores turns that
   * start later, so that a stream of turns cannot starve a writer.
   */
  void await(WriteBatch batch, long maxNanos) {
    long startNanos = System.nanoTime();
    Patience patience = Patience.uninterruptible(Math.min(MAX_NANOS, maxNanos));
    for (Turn turn : started) {
      if (isOwn(turn, Thread.currentThread())) {
        break;
      }
      if (holdsBack(turn, batch)) {
        synchronized (turn) {
          while (!turn.isOver && !turn.hasRunOut() && patience.nanosLeft() > 0) {
            Waiting.upTo(turn, Math.min(turn.nanosLeft(), patience.nanosLeft()));
          }
        }
      }
    }
    countWait(startNanos);
  }

  private static boolean isOwn(Turn turn, Thread writer) {
    return turn.owner == writer && !turn.isOver;
  }

  private static boolean holdsBack(Turn turn, WriteBatch batch) {
    return !turn.isOver && !turn.hasRunOut() && turn.keys.isWrittenBy(batch);
  }

  private static void wakeWaiters(Turn turn) {
    synchronized (turn) {
      turn.notifyAll();
    }
  }

  private void countWait(long startNanos) {
    long nanos = System.nanoTime() - startNanos;
    counters.turnWaits.increment();
    counters.turnWaitNanos.add(nanos);
    counters.stalls.increment();
    counters.stallNanos.add(nanos);
  }
}
