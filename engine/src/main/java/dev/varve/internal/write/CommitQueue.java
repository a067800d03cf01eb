package dev.varve.internal.write;

import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.scheduler.Padded;
import dev.varve.internal.state.Precondition;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The commits that are waiting for the write lock. Whichever of their threads gets the lock becomes
 * the <em>leader</em>: it takes them all, and commits them in groups.
 *
 * <p>A request belongs to its writer until a leader has taken it. Each side first sets its own flag
 * and then reads the other's. That needs no call, so a writer can leave even when its stack is
 * full.
 */
public final class CommitQueue extends Padded {
  private static final AtomicReferenceFieldUpdater<CommitQueue, @Nullable Request> NEWEST =
      AtomicReferenceFieldUpdater.newUpdater(CommitQueue.class, Request.class, "newest");

  /**
   * One commit. It owns its batch, since its writer may have left by the time a leader reads it.
   */
  public static final class Request {
    static final int WAITING = 0;

    /** A leader has it, and holds the write lock until it has an outcome. */
    static final int TAKEN = 1;

    static final int COMMITTED = 2;

    /** It was not applied. Its writer now commits it alone, and so meets any failure itself. */
    static final int RETURNED = 3;

    /** It may be in the log. */
    static final int IN_DOUBT = 4;

    final WriteBatch batch;
    final Precondition precondition;
    final Thread writer = Thread.currentThread();

    volatile int state;

    /** Set by its writer, which may use the batch again if the state is then not {@link #TAKEN}. */
    volatile boolean isAbandoned;

    volatile boolean isParked;

    /**
     * The previous request while it is in the queue, and the next one once a leader has taken it.
     */
    @Nullable Request next;

    /** About its place in the queue, from 1. */
    int place;

    // Set by the leader before the outcome.
    long lastSequence;
    @Nullable WriteAheadLog log;
    @Nullable Throwable failure;

    Request(WriteBatch batch, Precondition precondition) {
      this.batch = batch;
      this.precondition = precondition;
    }

    /** For a leader. Returns false if its writer has left. */
    boolean take() {
      state = TAKEN;
      if (isAbandoned) {
        state = RETURNED;
        return false;
      }
      return true;
    }

    /** For its writer. Returns false if a leader has it, and has not finished. */
    boolean abandon() {
      isAbandoned = true;
      return state != TAKEN;
    }

    boolean isWaiting() {
      return state == WAITING;
    }

    boolean hasOutcome() {
      return state > TAKEN;
    }
  }

  private volatile @Nullable Request newest;

  /** A race may miscount it. Counting in the requests would cost each writer another cache miss. */
  private int length;

  boolean isEmpty() {
    return newest == null;
  }

  /** Returns whether it is the first since the last {@link #takeAll}. */
  boolean add(Request request) {
    while (true) {
      Request before = newest;
      request.next = before;
      if (NEWEST.compareAndSet(this, before, request)) {
        length = before == null ? 1 : length + 1;
        request.place = length;
        return before == null;
      }
    }
  }

  /** Empties the queue, and returns its oldest request. */
  @Nullable Request takeAll() {
    Request oldest = null;
    for (Request request = NEWEST.getAndSet(this, null); request != null; ) {
      Request before = request.next;
      request.next = oldest;
      oldest = request;
      request = before;
    }
    return oldest;
  }

  /** Wakes the writers of some requests that were taken together. */
  static void wake(@Nullable Request oldest) {
    for (Request request = oldest; request != null; request = request.next) {
      if (request.isParked) {
        LockSupport.unpark(request.writer);
      }
    }
  }
}
