package dev.varve.internal.write;

import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.state.Views;
import dev.varve.io.Platform;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides how a queued writer waits: it yields, then spins, then parks.
 *
 * <p>With more writers than cores, only the writers that are running can join a group. So when
 * there is a <em>crowd</em> of writers, each one queues its request and yields its core to the
 * next, as far as {@link Yielding} allows.
 *
 * <p>The fields are hints that threads share without a lock.
 */
final class Gathering {
  /** The smallest group that counts as a crowd. Two writers can simply take turns. */
  private static final int CROWD_SIZE = 3;

  /**
   * A writer that makes the queue this long leads at once, which spares it a switch of threads. In
   * a longer queue more writers would get their core back with nothing to do but yield again.
   */
  private static final int FULL_GROUP = 6;

  /** A crowd is over after so many smaller groups in a row. */
  private static final int CREDIT = 8;

  /**
   * Writers that are waiting for a core show up only if somebody yields. One wait in this many
   * does.
   */
  private static final int WAITS_PER_PROBE = 256;

  /**
   * While a flush occupies the other core, one writer of a crowd can run alone and never wait. So
   * after a crowd has ended, one write in this many queues to look for it again, up to {@link
   * #PROBES_AFTER_CROWD} times.
   */
  private static final int WRITES_PER_PROBE = 61;

  private static final int PROBES_AFTER_CROWD = 32;

  private static final int MAX_YIELDS = 16;

  /** A few microseconds. */
  private static final int SPINS_ALONE = 128;

  /** A few commits' worth. */
  private static final long SPIN_NANOS = 10_000;

  /**
   * If commits are further apart than this during a yield, the core went to a thread that is no
   * writer.
   */
  private static final long SLOW_NANOS_PER_WRITE = 20_000;

  /** After this long a writer commits alone, since the thread that was to lead may have left. */
  private static final long MAX_PARK_NANOS = 100_000_000;

  private final Mutex lock;
  private final Views views;
  private final Yielding yielding = new Yielding();
  private int credit;
  private int leadingCore;
  private int probesLeft;

  Gathering(Mutex lock, Views views) {
    this.lock = lock;
    this.views = views;
  }

  /**
   * Takes the lock for a writer that need not queue, or returns false. Outside a crowd it spins for
   * a commit or two, which is cheaper than handing its batch to a leader.
   */
  boolean tryLockAlone(CommitQueue queue) {
    if (isCrowded() || !queue.isEmpty()) {
      return false;
    }
    if (probesLeft > 0 && isOneIn(WRITES_PER_PROBE) && isWorthQueueing()) {
      probesLeft--;
      credit = CREDIT;
      return false;
    }
    if (lock.tryAcquire()) {
      return true;
    }
    if (isOneIn(WAITS_PER_PROBE) && yielding.isAllowed(System.nanoTime())) {
      credit = CREDIT;
      return false;
    }
    for (int spins = 0; spins < SPINS_ALONE && queue.isEmpty(); spins++) {
      Thread.onSpinWait();
      if (!lock.isLocked() && lock.tryAcquire()) {
        return true;
      }
    }
    return false;
  }

  /**
   * False while threads other than writers want the cores. Queued writers would then sleep, and
   * each write would cost a wake-up. It is cheaper to let the lock's holder go on writing. A crowd
   * ends when such threads are noticed, so during one the clock need not be read.
   */
  boolean isWorthQueueing() {
    return isCrowded() || yielding.isAllowed(System.nanoTime());
  }

  /** Says how many requests a leader has committed. */
  void led(int requests) {
    int core = Platform.core();
    if (core != leadingCore) {
      leadingCore = core;
    }
    int left = credit > 0 && requests >= CROWD_SIZE ? CREDIT : Math.max(0, credit - 1);
    if (left == CREDIT && probesLeft != PROBES_AFTER_CROWD) {
      probesLeft = PROBES_AFTER_CROWD;
    }
    if (left != credit) {
      credit = left;
    }
  }

  /**
   * Returns true holding the lock, or false once the request has an outcome or is abandoned.
   *
   * @param isFirst whether it is first in the queue. That one waits for the lock, and the others
   *     for whoever gets it
   */
  boolean awaitLead(CommitQueue.Request own, boolean isFirst, Patience patience) {
    if ((fillsGroup(own) && tryLead(own))
        || (isCrowded() && yieldToOthers(own))
        || (!own.hasOutcome() && spin(own))) {
      return true;
    }
    return !own.hasOutcome() && park(own, isFirst, patience);
  }

  /**
   * The core that led last has the log and the top of the memtable in its cache. So a writer on
   * another core lets the queue grow twice as long before it leads.
   */
  private boolean fillsGroup(CommitQueue.Request own) {
    return own.place >= 2 * FULL_GROUP
        || (own.place >= FULL_GROUP && Platform.core() == leadingCore);
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private boolean yieldToOthers(CommitQueue.Request own) {
    long startNanos = System.nanoTime();
    long sequence = views.current().sequence();
    for (int i = 0; i < MAX_YIELDS && isCrowded() && !own.hasOutcome(); i++) {
      Thread.yield();
      long nanos = System.nanoTime() - startNanos;
      if (nanos > Yielding.MIN_SLOW_NANOS
          && nanos > SLOW_NANOS_PER_WRITE * (views.current().sequence() - sequence)) {
        credit = 0;
        yielding.noteSlow(startNanos, nanos);
      }
      if (tryLead(own)) {
        return true;
      }
    }
    return false;
  }

  private boolean spin(CommitQueue.Request own) {
    for (long start = System.nanoTime();
        !own.hasOutcome() && System.nanoTime() - start < SPIN_NANOS; ) {
      if (tryLead(own)) {
        return true;
      }
      Thread.onSpinWait();
    }
    return false;
  }

  /** By chance, since a counter would be one more cache line that all writers change. */
  private static boolean isOneIn(int times) {
    return ThreadLocalRandom.current().nextInt(times) == 0;
  }

  private boolean isCrowded() {
    return credit > 0;
  }

  private boolean tryLead(CommitQueue.Request own) {
    return own.isWaiting() && !lock.isLocked() && lock.tryAcquire();
  }

  private boolean park(CommitQueue.Request own, boolean isFirst, Patience patience) {
    own.isParked = true;
    if (isFirst) {
      if (lock.acquire(patience, () -> !own.isWaiting())) {
        return true;
      }
      lock.wakeNext(); // Pass on the wake-up, which may have been meant for another waiter.
    }
    Patience brief = Patience.uninterruptible(MAX_PARK_NANOS);
    while (!own.hasOutcome()) {
      // Once a leader has taken the request, wait for the outcome however long it takes.
      long left = own.isWaiting() ? Math.min(brief.nanosLeft(), patience.nanosLeft()) : 0;
      if (left <= 0 && own.abandon()) {
        break;
      }
      Waiting.park(left > 0 ? left : MAX_PARK_NANOS);
    }
    return false;
  }
}
