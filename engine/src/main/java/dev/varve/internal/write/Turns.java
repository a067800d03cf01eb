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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Gives a transaction that keeps conflicting a <em>turn</em> at the keys on which it conflicted.
 * During the turn, other threads' writes to those keys wait. All other writes go on.
 *
 * <p>Turns are only an aid to progress: the check at each commit keeps transactions serializable
 * whatever happens here. Every wait is bounded, since an unbounded one could deadlock with the
 * application's locks.
 *
 * <p>Turns with the same first key wait in a {@link TurnLine}. Others start at once, and where
 * their keys overlap, the later turn does not hold back the earlier one's writes.
 */
@SuppressWarnings("ReferenceEquality")
public final class Turns {
  /** The longest turn, and the longest that turns hold one write back. */
  static final long MAX_NANOS = 1_000_000_000;

  /** Enough to outlast a collection, or a wait for a core. */
  static final long MIN_NANOS = 200_000_000;

  /** One transaction's turn. */
  public static final class Turn {
    /** Its owner sets this before calling {@link Turns#end}, since the call could fail. */
    public volatile boolean isOver;

    final Thread owner = Thread.currentThread();
    private final FirstKey firstKey;

    /** They park, since thousands of virtual threads would leave a monitor only one by one. */
    private final Queue<Thread> heldBack = new ConcurrentLinkedQueue<>();

    private volatile Footprint keys = Footprint.NONE;
    private volatile long signature;
    private volatile long endNanos;

    private Turn(FirstKey firstKey) {
      this.firstKey = firstKey;
    }

    /** Whether the time of a turn that has started is up. */
    boolean hasRunOut() {
      return nanosLeft() <= 0;
    }

    /** Holds other keys, for so long from now. */
    void renew(Footprint newKeys, long nanos) {
      signature = KeySignature.of(newKeys);
      keys = newKeys;
      endNanos = System.nanoTime() + nanos;
    }

    long nanosLeft() {
      return endNanos - System.nanoTime();
    }
  }

  private record FirstKey(long keyspace, Key key) {}

  private final Counters counters;

  @GuardedBy("this")
  private final Map<FirstKey, TurnLine> lines = new HashMap<>();

  /** In the order in which they started. Written under the lock. */
  private volatile List<Turn> started = List.of();

  public Turns(Counters counters) {
    this.counters = counters;
  }

  /** A turn at some keys, which is yet to be started, and in any case to be ended. */
  Turn create(Footprint keys) {
    long keyspace = keys.byKeyspace().numbers().getFirst();
    return new Turn(
        new FirstKey(keyspace, requireNonNull(keys.byKeyspace().get(keyspace)).get(0).start()));
  }

  /**
   * Waits in line, at its front once the thread is interrupted. Returns false if the line was
   * dismissed, and the turn has not started.
   */
  boolean start(Turn turn, Footprint keys, long nanos) {
    long pause = tryStart(turn, keys, nanos);
    if (pause > 0) {
      long startNanos = System.nanoTime();
      for (; pause > 0; pause = tryStart(turn, keys, nanos)) {
        Waiting.park(pause);
      }
      countWait(startNanos);
    }
    return !turn.isOver;
  }

  /** Lets the writes and turns that wait for one go on. */
  void end(Turn turn) {
    turn.isOver = true;
    synchronized (this) {
      if (started.contains(turn)) {
        started = started.stream().filter(it -> !it.isOver).toList();
      }
      TurnLine line = lines.get(turn.firstKey);
      if (line != null && line.isEmpty()) {
        lines.remove(turn.firstKey);
      } else if (line != null) {
        line.wakeFirst();
      }
    }
    turn.heldBack.forEach(LockSupport::unpark);
  }

  /** Whether a thread's batch must wait. It costs one load while no turn has started. */
  boolean holdBack(WriteBatch batch, Thread writer) {
    List<Turn> turns = started;
    if (turns.isEmpty()) {
      return false;
    }
    long[] writes = KeySignature.ofWrites(batch);
    for (int i = 0; i < turns.size() && !isOwn(turns.get(i), writer); i++) {
      if (holdsBack(turns.get(i), batch, writes)) {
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
    long[] writes = KeySignature.ofWrites(batch);
    for (Turn turn : started) {
      if (isOwn(turn, Thread.currentThread())) {
        break;
      }
      if (holdsBack(turn, batch, writes)) {
        turn.heldBack.add(Thread.currentThread());
        while (!turn.isOver && !turn.hasRunOut() && patience.nanosLeft() > 0) {
          Waiting.park(Math.min(turn.nanosLeft(), patience.nanosLeft()));
        }
      }
    }
    countWait(startNanos);
  }

  /** Returns how long to wait before the next try, or 0. */
  private synchronized long tryStart(Turn turn, Footprint keys, long nanos) {
    TurnLine line = lines.computeIfAbsent(turn.firstKey, _ -> new TurnLine());
    long pause = line.nanosToWait(turn, turn.owner.isInterrupted());
    if (pause == 0 && !turn.isOver) {
      turn.renew(keys, nanos);
      started = Stream.concat(started.stream().filter(it -> !it.isOver), Stream.of(turn)).toList();
    }
    return pause;
  }

  private static boolean isOwn(Turn turn, Thread writer) {
    return turn.owner == writer && !turn.isOver;
  }

  private static boolean holdsBack(Turn turn, WriteBatch batch, long[] writes) {
    return KeySignature.mayIncludeAny(turn.signature, writes)
        && !turn.isOver
        && !turn.hasRunOut()
        && turn.keys.isWrittenBy(batch);
  }

  private void countWait(long startNanos) {
    long nanos = System.nanoTime() - startNanos;
    counters.turnWaits.increment();
    counters.turnWaitNanos.add(nanos);
    counters.stalls.increment();
    counters.stallNanos.add(nanos);
  }
}
