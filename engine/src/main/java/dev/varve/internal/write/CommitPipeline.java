package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Stripes;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.PiledKeys;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.internal.write.CommitQueue.Request;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commits a write in these stages:
 *
 * <ol>
 *   <li><b>Pace.</b> Sit out the pacer's pause, if there is one.
 *   <li><b>Lock.</b> A lone writer takes the write lock. One that meets others joins the {@link
 *       CommitQueue}, and one of their threads does the next three stages for a whole group.
 *   <li><b>Admit.</b> Check the precondition, start a new memtable if the active one is full, and
 *       reserve memory. A write that must wait, for a turn or for the background, leaves its group
 *       and waits alone without the lock.
 *   <li><b>Log.</b> Number the writes, and append them to the log with one write.
 *   <li><b>Apply.</b> Insert them into the memtable, publish the last number, and let go of the
 *       lock.
 *   <li><b>Sync.</b> A durable write waits outside the lock, so that concurrent ones share a sync.
 * </ol>
 *
 * <p>A lone write that does not wait allocates nothing.
 */
@SuppressWarnings({"GuardedBy", "ReferenceEquality"}) // The checker knows only the JDK's locks.
public final class CommitPipeline {
  /** A longer value gets a batch of its own, so that the reused one stays small. */
  private static final int MAX_REUSED_VALUE_BYTES = 64 << 10;

  /** A larger batch would gain less from a shared write than its copy costs. */
  private static final int MAX_GROUPED_BYTES = 16 << 10;

  /** Bounds the cost of checking each transaction of a group against all the batches before it. */
  private static final int MAX_GROUP_SIZE = 32;

  /** The pacer is told of writes in such steps, since its count is another shared cache line. */
  private static final int PACING_STEP_BYTES = 1 << 10;

  // What an attempt returns in place of the last sequence number.
  private static final long REFUSED = -1;
  private static final long NOT_TRIED = 0;

  private final Options options;
  private final Mutex lock;
  private final Views views;
  private final LogManager logManager;
  private final WriteStalls stalls;
  private final Turns turns;
  private final PiledKeys piled;
  private final FullDisk fullDisk;
  private final Health health;
  private final Lifecycle lifecycle;
  private final MemtableShare.Account memory;
  private final Pacer pacer;
  private final StoreScheduler scheduler;
  private final Counters counters;
  private final CommitQueue queue = new CommitQueue();
  private final Gathering gathering;

  @GuardedBy("lock")
  private final WriteBatch reused = new WriteBatch();

  /** With a single one, its cache lines would move to another core at each commit. */
  @GuardedBy("lock")
  private final CommitGroup[] groups = new CommitGroup[Stripes.PER_COMMIT];

  public CommitPipeline(
      Options options,
      Mutex lock,
      Views views,
      LogManager logManager,
      WriteStalls stalls,
      Turns turns,
      PiledKeys piled,
      FullDisk fullDisk,
      Health health,
      Lifecycle lifecycle,
      MemtableShare.Account memory,
      Pacer pacer,
      StoreScheduler scheduler,
      Counters counters) {
    this.options = options;
    this.lock = lock;
    this.views = views;
    this.logManager = logManager;
    this.stalls = stalls;
    this.turns = turns;
    this.piled = piled;
    this.fullDisk = fullDisk;
    this.health = health;
    this.lifecycle = lifecycle;
    this.memory = memory;
    this.pacer = pacer;
    this.scheduler = scheduler;
    this.counters = counters;
    gathering = new Gathering(lock, views);
    Arrays.setAll(groups, _ -> new CommitGroup());
  }

  /** Writes one put, operand or delete. */
  public <T> void write(int kind, int keyspace, ByteForm<T> form, T key, T value, long expiresAt) {
    Limits.checkKey(form.length(key));
    Thread self = begin();
    WriteAheadLog log = null;
    long last = NOT_TRIED;
    try {
      if (form.length(value) <= MAX_REUSED_VALUE_BYTES && tryLockAlone()) {
        reused.clear();
        reused.add(kind, keyspace, form, key, value, expiresAt);
        log = logManager.log();
        last = commitAtOnce(reused, Precondition.NONE);
      }
    } finally {
      if (lock.owner == self) {
        lock.owner = null;
        lock.wakeNext();
      }
    }
    if (last != NOT_TRIED) {
      var _ = finish(options.durability(), log, last);
      return;
    }
    WriteBatch own =
        new WriteBatch((int) Math.min(form.length(key) + form.length(value), MAX_GROUPED_BYTES));
    own.add(kind, keyspace, form, key, value, expiresAt);
    var _ = commitAfterWaiting(own, /* isOwn= */ true, options.durability(), Precondition.NONE);
  }

  /** Writes a batch and returns true, unless its precondition does not hold. */
  public boolean write(WriteBatch batch, Durability durability, Precondition precondition) {
    if (batch.count() == 0) {
      if (durability == Durability.POWER_LOSS) {
        lifecycle.run(logManager::sync);
      }
      return true;
    }
    Thread self = begin();
    WriteAheadLog log = null;
    long last = NOT_TRIED;
    try {
      if (!onlyDeletesRanges(batch) && tryLockAlone()) {
        log = logManager.log();
        last = commitAtOnce(batch, precondition);
      }
    } finally {
      if (lock.owner == self) {
        lock.owner = null;
        lock.wakeNext();
      }
    }
    return last != NOT_TRIED
        ? finish(durability, log, last)
        : commitAfterWaiting(batch, /* isOwn= */ false, durability, precondition);
  }

  private Thread begin() {
    Headroom.require();
    Thread self = Thread.currentThread();
    if (lock.owner == self) {
      throw new IllegalStateException("A store cannot be written to while it commits a write");
    }
    views.shareCarrier(1);
    return self;
  }

  private CommitGroup ownGroup() {
    return groups[Stripes.own(groups.length)];
  }

  private boolean tryLockAlone() {
    return pacer.pauseNanos() == 0 && gathering.tryLockAlone(queue);
  }

  /** Commits one batch under the lock, unless it would have to wait. */
  private long commitAtOnce(WriteBatch batch, Precondition precondition) {
    CommitGroup group = ownGroup();
    if (turns.holdBack(batch, Thread.currentThread()) || !admitAlone(group, batch, null)) {
      return NOT_TRIED;
    }
    return commitAdmitted(group, precondition);
  }

  /**
   * {@code isOwn} means that the caller of the API has no reference to the batch, so it needs no
   * copy.
   */
  private boolean commitAfterWaiting(
      WriteBatch batch, boolean isOwn, Durability durability, Precondition precondition) {
    Patience patience = stalls.patience();
    if (pacer.pauseNanos() > 0) {
      stalls.pause(patience);
    }
    if (options.hasLog()
        && batch.length() <= MAX_GROUPED_BYTES
        && !onlyDeletesRanges(batch)
        && gathering.isWorthQueueing()) {
      Request request = new Request(isOwn ? batch : batch.copy(), precondition);
      commitInGroup(request, patience);
      if (request.state == Request.COMMITTED) {
        return finish(durability, request.log, request.lastSequence);
      }
      if (request.state == Request.IN_DOUBT) {
        throw Failures.outcomeUnknown(requireNonNull(request.failure));
      }
    }
    return commitAlone(batch, durability, precondition, patience);
  }

  /** Returns once the request has an outcome, or no leader will take it. */
  private void commitInGroup(Request own, Patience patience) {
    Thread self = own.writer;
    CommitGroup group = ownGroup();
    Request taken = null;
    try {
      if (gathering.awaitLead(own, queue.add(own), patience)) {
        taken = queue.takeAll();
        lead(group, taken);
      }
    } finally {
      own.isAbandoned = true;
      if (lock.owner == self) {
        // Make no calls here, so that an Error cannot leave a writer waiting.
        for (Request request = taken; request != null; request = request.next) {
          boolean isNumbered = request.lastSequence != 0;
          request.failure = group.doubt;
          request.state =
              isNumbered && request.lastSequence <= group.published
                  ? Request.COMMITTED
                  : isNumbered && group.doubt != null ? Request.IN_DOUBT : Request.RETURNED;
        }
        lock.owner = null;
      }
      lock.wakeNext();
      CommitQueue.wake(taken);
    }
  }

  /**
   * Commits the queued requests that need not wait. It stops at a failure, and the remaining
   * writers then try alone and meet the failure themselves.
   */
  private void lead(CommitGroup group, @Nullable Request oldest) {
    group.published = 0;
    group.doubt = null;
    int count = 0;
    try {
      for (Request next = oldest; next != null; ) {
        group.batches.clear();
        group.members.clear();
        for (; next != null && group.batches.size() < MAX_GROUP_SIZE; next = next.next) {
          if (next.take() && mayJoin(group, next)) {
            group.batches.add(next.batch);
            group.members.add(next);
          }
        }
        if (!group.batches.isEmpty()) {
          if (!admit(group, null)) {
            return;
          }
          long sequence = views.current().sequence();
          for (int i = 0; i < group.members.size(); i++) {
            sequence += group.batches.get(i).count();
            group.members.get(i).log = logManager.log();
            group.members.get(i).lastSequence = sequence;
          }
          count += group.batches.size();
          var _ = commitAdmitted(group, Precondition.NONE);
        }
      }
    } catch (RuntimeException leftToEachWriter) {
      // The caller derives each request's outcome from the group's fields.
    } finally {
      gathering.led(count);
      group.batches.clear();
      group.members.clear();
    }
  }

  private boolean mayJoin(CommitGroup group, Request request) {
    return !turns.holdBack(request.batch, request.writer)
        && withFullLevel0(views.current(), request.batch) == null
        && request.precondition.holdsAfter(group.batches);
  }

  /** Commits one batch on its own thread, whatever it has to wait for. */
  private boolean commitAlone(
      WriteBatch batch, Durability durability, Precondition precondition, Patience patience) {
    Thread self = Thread.currentThread();
    if (turns.holdBack(batch, self)) {
      long start = SlowCalls.startPart();
      turns.await(batch, patience.nanosLeft());
      SlowCalls.blame(SlowCalls.Cause.CONFLICT, start, 1);
    }
    CommitGroup group = ownGroup();
    WriteAheadLog log = null;
    long last = REFUSED;
    DiskFullException refusal = null;
    try {
      stalls.require(lock.acquire(patience));
      if (!admitAlone(group, batch, null)) {
        stall(group, batch, patience);
      }
      log = logManager.log();
      last = commitAdmitted(group, precondition);
    } catch (DiskFullException e) {
      if (!onlyDeletesRanges(batch)) {
        throw e;
      }
      refusal = e;
    } finally {
      if (lock.owner == self) {
        lock.owner = null;
      }
      lock.wakeNext();
    }
    return refusal != null
        ? fullDisk.deleteRanges(batch, precondition, refusal)
        : finish(durability, log, last);
  }

  /** Makes a group of one batch, and returns whether the active memtable can take it. */
  private boolean admitAlone(
      CommitGroup group, WriteBatch batch, MemtableShare.@Nullable Ticket ticket) {
    stalls.checkWritable();
    long bytes = views.current().active().growthFor(Memtable.bytesFor(batch));
    if (bytes > memory.limitBytes() && batch.userBytes() > options.budget().bytes() / 4) {
      throw new IllegalArgumentException(
          "The write was not applied: "
              + batch.userBytes()
              + " bytes at once are too many for a budget of "
              + options.budget().bytes()
              + ". Up to a quarter of the budget is always accepted");
    }
    group.bytesWanted = bytes;
    group.batches.clear();
    group.batches.add(batch);
    if (withFullLevel0(views.current(), batch) == null && admit(group, ticket)) {
      return true;
    }
    group.batches.clear();
    return false;
  }

  /** Whether the active memtable can take the group. If so, its memory has been reserved. */
  private boolean admit(CommitGroup group, MemtableShare.@Nullable Ticket ticket) {
    stalls.checkWritable();
    scheduler.wake(); // Under the lock, since a store cannot begin to rest while that is held.
    ReadView view = views.current();
    if (view.active().isFull() && view.memtableCount() < WriteStalls.MAX_MEMTABLES) {
      logManager.rotate();
      view = views.current();
    }
    long bytes = 0;
    for (int i = 0; i < group.batches.size(); i++) {
      bytes += Memtable.bytesFor(group.batches.get(i));
    }
    group.bytesWanted = view.active().growthFor(bytes);
    return !view.active().isFull()
        && !logManager.isPaused()
        && (group.bytesWanted == 0 || memory.tryReserve(group.bytesWanted, ticket));
  }

  /**
   * Waits for room. It unlocks meanwhile, since making room may need the lock, and returns locked.
   */
  private void stall(CommitGroup group, WriteBatch batch, Patience patience) {
    WriteStalls.Writer writer =
        new WriteStalls.Writer() {
          private long ownBytesWanted = group.bytesWanted;

          @Override
          public @Nullable LiveKeyspace fullKeyspace(ReadView view) {
            return withFullLevel0(view, batch);
          }

          @Override
          public long bytesWanted() {
            return ownBytesWanted;
          }

          @Override
          public boolean retry(MemtableShare.Ticket ticket) {
            stalls.require(lock.acquire(patience));
            if (admitAlone(group, batch, ticket)) {
              return true;
            }
            ownBytesWanted = group.bytesWanted;
            lock.release();
            return false;
          }
        };
    lock.release();
    stalls.stop(writer, patience);
  }

  /** Returns the group's last sequence number, or {@link #REFUSED}. */
  private long commitAdmitted(CommitGroup group, Precondition precondition) {
    ReadView view = views.current();
    Memtable memtable = view.active();
    long heldBefore = memtable.heldBytes();
    try {
      stalls.checkWritable();
      if (!precondition.holdsAfter(List.of())) {
        return REFUSED;
      }
      long last = memtable.lastSequence();
      long logBytes = 0;
      long userBytes = 0;
      for (int i = 0; i < group.batches.size(); i++) {
        WriteBatch batch = group.batches.get(i);
        batch.setFirstSequence(last + 1);
        last += batch.count();
        logBytes += batch.length();
        userBytes += batch.userBytes();
      }
      long usedBefore = memtable.usedBytes();
      logAndApply(group, view, logBytes, last);
      counters.userBytes.add(userBytes);
      group.unpacedBytes += memtable.usedBytes() - usedBefore;
      if (group.unpacedBytes >= PACING_STEP_BYTES) {
        chargePacer(view, group.unpacedBytes);
        group.unpacedBytes = 0;
      }
      return last;
    } finally {
      if (group.bytesWanted != 0 || memtable.heldBytes() != heldBefore) {
        memory.setActive(memtable.heldBytes()); // The real size replaces the reservation.
      }
      group.batches.clear(); // A batch may be large.
    }
  }

  private void logAndApply(CommitGroup group, ReadView view, long logBytes, long lastSequence) {
    boolean begun = false;
    boolean isLogged = false;
    try {
      if (options.hasLog()) {
        WriteAheadLog log = logManager.log();
        log.prepare(group.batches.size(), logBytes);
        begun = true;
        log.append(group.batches, lastSequence);
      } else {
        logManager.flushSpace.hold(view, logBytes);
      }
      begun = true;
      isLogged = true;
      for (int i = 0; i < group.batches.size(); i++) {
        apply(group.writes, group.batches.get(i), view);
      }
      view.active().publish(lastSequence);
      group.published = lastSequence;
    } catch (Throwable e) {
      boolean leftNoTrace = e instanceof StoreException ? !isLogged : e instanceof Error && !begun;
      group.doubt = begun && !leftNoTrace ? e : null;
      if (!leftNoTrace) {
        // The batch may be in the log but will never be visible in memory. Start an outage, which
        // ends with a new log.
        health.outage = health.outage == null ? e : health.outage;
        health.beginOutage(e);
      }
      throw group.doubt != null ? Failures.outcomeUnknown(e) : Failures.notApplied(e);
    } finally {
      group.writes.release();
    }
  }

  private void apply(BatchReader writes, WriteBatch batch, ReadView view) {
    writes.open(batch);
    while (writes.next()) {
      long versions = view.active().add(writes);
      LiveKeyspace keyspace = view.tables().keyspace(writes.keyspace());
      if (keyspace != null) {
        keyspace.noteWrite(writes);
        keyspace.counters.countWrite((long) writes.key().length() + writes.valueLength());
        if (writes.kind() == Kind.MERGE) {
          piled.note(keyspace, writes.key(), versions);
        }
      }
    }
  }

  private void chargePacer(ReadView view, long bytes) {
    if (pacer.count(bytes)) {
      long frozenBytes = 0;
      for (int age = 1; age < view.memtableCount(); age++) {
        frozenBytes += view.memtable(age).usedBytes();
      }
      pacer.adjust(view.version().flushed().lastSequence(), view.active().usedBytes(), frozenBytes);
    }
  }

  /** Waits for the sync that a committed write may need. Returns whether it was committed. */
  private boolean finish(Durability durability, @Nullable WriteAheadLog log, long last) {
    if (last == REFUSED || durability != Durability.POWER_LOSS) {
      return last != REFUSED;
    }
    if (options.hasLog()) {
      logManager.awaitDurable(requireNonNull(log), last);
      return true;
    }
    try {
      long start = SlowCalls.startPart();
      lifecycle.run(logManager::flush);
      SlowCalls.blame(SlowCalls.Cause.SYNC, start, 1);
      return true;
    } catch (RuntimeException e) {
      throw Failures.outcomeUnknown(e);
    }
  }

  /**
   * A keyspace that the batch writes to and whose level 0 is full, or null. The batch is read only
   * while some level 0 is full.
   */
  private static @Nullable LiveKeyspace withFullLevel0(ReadView view, WriteBatch batch) {
    LiveVersion tables = view.tables();
    if (tables.hasFullLevel0()) {
      for (BatchReader write = batch.reader(); write.next(); ) {
        if (tables.hasFullLevel0(write.keyspace())) {
          return tables.keyspace(write.keyspace());
        }
      }
    }
    return null;
  }

  /** Such a batch is never grouped, since on a full disk it is committed through the manifest. */
  private static boolean onlyDeletesRanges(WriteBatch batch) {
    return batch.rangeDeletes() == batch.count();
  }
}
