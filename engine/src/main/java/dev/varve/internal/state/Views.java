package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.table.LiveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the current {@link ReadView}, and frees what older ones held once no call can be using
 * them. Only calls in progress hold a view. An open cursor does not, so it can never keep a writer
 * waiting for memory.
 */
public final class Views implements AutoCloseable {
  /** What can be freed once every reader is at a view of this number or later. */
  private static final class Retired {
    final long viewNumber;
    final long atNanos;
    final List<Memtable> memtables;
    final List<LiveFile> files;
    int releasedFiles;
    volatile @Nullable Retired next;

    Retired(long viewNumber, long atNanos, List<Memtable> memtables, List<LiveFile> files) {
      this.atNanos = atNanos;
      this.viewNumber = viewNumber;
      this.memtables = memtables;
      this.files = files;
    }

    /** It goes on where it stopped, if it threw before. */
    void free() {
      memtables.forEach(Memtable::close);
      for (; releasedFiles < files.size(); releasedFiles++) {
        files.get(releasedFiles).release();
      }
    }
  }

  /** A read takes microseconds, unless it waits for a disk or a merger. */
  private static final long STUCK_NANOS = 1_000_000_000;

  private final StoreScheduler scheduler;
  private final Clock clock;
  private final MemtableShare.Account memory;
  private final ReaderSlots readers = new ReaderSlots();
  private final StrandedReads stranded = new StrandedReads(readers);
  private volatile ReadView current;
  private volatile boolean closed;

  /** The last that has been freed. Those still to be freed follow it. */
  private volatile Retired freed = new Retired(0, 0, List.of(), List.of());

  @GuardedBy("this")
  private Retired newest = freed;

  @GuardedBy("this")
  private boolean reclaiming;

  private @Nullable Retired atClose;

  public Views(
      StoreScheduler scheduler,
      Clock clock,
      MemtableShare.Account memory,
      Memtable active,
      LiveVersion tables) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.memory = memory;
    current = new ReadView(1, List.of(active), tables, 0);
  }

  /**
   * Lets other virtual threads have the caller's carrier, if they need it. Call this at the start
   * of an operation on so many keys, before it holds anything that other threads need.
   */
  public void shareCarrier(int keys) {
    if (Thread.currentThread().isVirtual()) {
      stranded.giveWay(keys);
    }
  }

  /** Runs a read, during which the memtables and tables of the view can be used. */
  public <R extends @Nullable Object> R read(Function<ReadView, R> read) {
    ReaderSlots.Slot slot = enter();
    try {
      R result = read.apply(current);
      exit(slot);
      return result;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  /** Starts a read, for a caller that may not allocate. It must end it as {@link #read} does. */
  public ReaderSlots.Slot enter() {
    boolean isVirtual = Thread.currentThread().isVirtual();
    ReaderSlots.Slot slot = readers.claim(current.number());
    slot.isVirtual = isVirtual;
    if (closed) {
      slot.view = ReaderSlots.FREE;
      throw Failures.closed("store");
    }
    return slot;
  }

  /** Ends a read. If it throws, the slot is still the caller's. */
  public void exit(ReaderSlots.Slot slot) {
    long announced = Math.abs(slot.view);
    ReaderSlots.release(slot);
    try {
      if (announced != current.number()) {
        scheduler.signal(); // This call may have been the last to hold something back.
      }
    } catch (Throwable leftToTheNextTick) {
      // Another read may have the slot by now.
    }
  }

  /** Visits the reader slots, whether in use or not. */
  public void forEachSlot(Consumer<ReaderSlots.Slot> action) {
    readers.forEach(action);
  }

  /** The current view. Outside a read, only its figures and what the caller owns may be used. */
  public ReadView current() {
    return current;
  }

  /** Freezes the active memtable in favour of an empty one. */
  public synchronized void rotate(Memtable next) {
    List<Memtable> memtables = new ArrayList<>(current.memtables());
    memtables.addFirst(next);
    current = new ReadView(current.number() + 1, memtables, current.tables(), 0);
    freeze();
  }

  /** Tells the budget that a new active memtable has taken the place of the last. */
  synchronized void freeze() {
    memory.freeze(frozenBytes());
  }

  /**
   * Publishes new tables, and retires the ones they replace and the memtables they cover. If it
   * throws, nothing has changed.
   *
   * @param replacement an empty memtable, if even the active one is covered
   */
  synchronized void publish(LiveVersion tables, @Nullable Memtable replacement) {
    ReadView old = current;
    long firstLog = tables.version().flushed().firstLog();
    List<Memtable> kept = new ArrayList<>();
    List<Memtable> flushed = new ArrayList<>();
    old.memtables()
        .forEach(memtable -> (memtable.logNumber() < firstLog ? flushed : kept).add(memtable));
    if (replacement != null) {
      kept.addFirst(replacement);
    }
    List<LiveFile> replaced = tables.filesGoneSince(old.tables());
    LiveKeyspace[] dropped = tables.keyspacesGoneSince(old.tables()).toArray(new LiveKeyspace[0]);
    ReadView view = new ReadView(old.number() + 1, kept, tables, 0);
    Retired retired = new Retired(view.number(), clock.nanoTime(), flushed, replaced);

    // From here on nothing is called or allocated, so nothing can fail.
    for (LiveKeyspace keyspace : dropped) {
      keyspace.dropped = true;
    }
    current = view;
    newest.next = retired;
    newest = retired;
  }

  /**
   * Moves a read-only store on. What the old view had stays until it is given to {@link #retire}.
   */
  synchronized void follow(LiveVersion tables, Memtable memtable) {
    ReadView old = current;
    long epoch = memtable.equals(old.active()) ? old.epoch() : Checksums.newSalt();
    LiveKeyspace[] dropped = tables.keyspacesGoneSince(old.tables()).toArray(new LiveKeyspace[0]);
    ReadView view = new ReadView(old.number() + 1, List.of(memtable), tables, epoch);
    for (LiveKeyspace keyspace : dropped) {
      keyspace.dropped = true;
    }
    current = view;
  }

  /** Has these freed once the calls that are now in progress have ended. */
  synchronized void retire(List<Memtable> memtables, List<LiveFile> files) {
    ReadView old = current;
    ReadView view = new ReadView(old.number() + 1, old.memtables(), old.tables(), old.epoch());
    Retired retired = new Retired(view.number(), clock.nanoTime(), memtables, files);
    current = view;
    newest.next = retired;
    newest = retired;
  }

  /** Frees what no reader can reach any more. Returns whether there was any. */
  public boolean reclaim() {
    synchronized (this) {
      if (freed.next == null || reclaiming) {
        return false;
      }
      reclaiming = true;
    }
    try {
      return freeRetired(readers::oldest);
    } finally {
      synchronized (this) {
        reclaiming = false;
      }
    }
  }

  public boolean hasRetired() {
    return freed.next != null;
  }

  /** Whether a read has kept what is retired from being freed for a second. It takes no lock. */
  public boolean isHeldByStuckRead() {
    Retired oldest = freed.next;
    return oldest != null
        && clock.nanoTime() - oldest.atNanos > STUCK_NANOS
        && readers.oldest() < oldest.viewNumber;
  }

  /** Refuses new reads, waits for those in progress, and frees everything. */
  @Override
  public void close() {
    closed = true;
    for (int attempt = 0; readers.oldest() != Long.MAX_VALUE; attempt++) {
      Waiting.backOff(attempt);
    }
    // Do not check the slots again, since a refused read takes one for an instant.
    freeRetired(() -> Long.MAX_VALUE);
    if (atClose == null) {
      atClose = new Retired(0, 0, current.memtables(), current.tables().files());
    }
    atClose.free();
  }

  private boolean freeRetired(LongSupplier oldestInUse) {
    boolean any = false;
    for (Retired next = freed.next;
        next != null && next.viewNumber <= oldestInUse.getAsLong();
        next = freed.next) {
      next.files.forEach(LiveFile::markObsolete);
      next.free();
      Retired done = new Retired(0, 0, List.of(), List.of()); // Lets go of the files' indexes.
      synchronized (this) {
        memory.setFrozen(frozenBytes());
        done.next = next.next;
        newest = done.next == null ? done : newest;
        freed = done;
      }
      any = true;
    }
    return any;
  }

  /**
   * Recomputed each time, so that an {@code Error} cannot leave the budget's count wrong for good.
   */
  private long frozenBytes() {
    long bytes = 0;
    for (int age = 1; age < current.memtableCount(); age++) {
      bytes += current.memtable(age).heldBytes();
    }
    for (Retired next = freed.next; next != null; next = next.next) {
      bytes += next.memtables.stream().mapToLong(Memtable::heldBytes).sum();
    }
    return bytes;
  }
}
