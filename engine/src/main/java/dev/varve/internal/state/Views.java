package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the current {@link ReadView}, and frees what older ones held once no call can be using
 * them. Only calls in progress hold a view. An open cursor does not, so it can never keep a writer
 * waiting for memory.
 */
public final class Views implements AutoCloseable {
  /** What can be freed once every reader is at a view of this number or later. */
  private record Retired(long viewNumber, List<Memtable> memtables, List<LiveFile> files) {}

  private final Scheduler scheduler;
  private final MemtableShare.Account memory;
  private final ReaderSlots readers = new ReaderSlots();
  private final ReentrantLock reclaiming = new ReentrantLock();
  private final ConcurrentLinkedQueue<Retired> retired = new ConcurrentLinkedQueue<>();
  private volatile ReadView current;
  private volatile boolean closed;

  public Views(
      Scheduler scheduler, MemtableShare.Account memory, Memtable active, LiveTables tables) {
    this.scheduler = scheduler;
    this.memory = memory;
    current = new ReadView(1, List.of(active), tables);
  }

  /**
   * Starts a read. Until {@link #exit}, the memtables and tables of {@link #current} can be used.
   *
   * @return the call's slot, below {@link ReaderSlots#COUNT}
   */
  public int enter() {
    int slot = readers.claim(current.number());
    if (closed) {
      readers.release(slot);
      throw Failures.closed("store");
    }
    return slot;
  }

  public void exit(int slot) {
    if (readers.release(slot) != current.number()) {
      scheduler.signal(); // This call may have been the last to hold something back.
    }
  }

  /** Runs a read of the current view, for callers that may allocate. */
  public <R extends @Nullable Object> R read(Function<ReadView, R> read) {
    int slot = enter();
    try {
      return read.apply(current);
    } finally {
      exit(slot);
    }
  }

  /** The current view. Outside a read, only its figures and what the caller owns may be used. */
  public ReadView current() {
    return current;
  }

  /** Freezes the active memtable in favour of an empty one. */
  public synchronized void rotate(Memtable next) {
    List<Memtable> memtables = new ArrayList<>(current.memtables());
    memtables.addFirst(next);
    current = new ReadView(current.number() + 1, memtables, current.tables());
    memory.freeze();
  }

  /**
   * Publishes new tables, and retires the ones they replace and the memtables they cover.
   *
   * @param replacement an empty memtable, if even the active one is covered
   */
  synchronized void publish(LiveTables tables, @Nullable Memtable replacement) {
    ReadView old = current;
    long firstLog = tables.catalog().flushed().firstLog();
    List<Memtable> kept = new ArrayList<>();
    List<Memtable> flushed = new ArrayList<>();
    old.memtables()
        .forEach(memtable -> (memtable.logNumber() < firstLog ? flushed : kept).add(memtable));
    if (replacement != null) {
      kept.addFirst(replacement);
      memory.freeze();
    }
    List<LiveFile> replaced =
        old.tables().files().stream().filter(file -> !tables.contains(file.number())).toList();
    replaced.forEach(LiveFile::markObsolete);
    old.tables().keyspaces().stream()
        .filter(keyspace -> tables.keyspace(keyspace.id()) == null)
        .forEach(LiveKeyspace::markDropped);
    current = new ReadView(old.number() + 1, kept, tables);
    retired.add(new Retired(current.number(), flushed, replaced));
  }

  /** Frees what no reader can reach any more. Returns whether there was any. */
  public boolean reclaim() {
    if (retired.isEmpty() || !reclaiming.tryLock()) {
      return false;
    }
    try {
      boolean any = false;
      for (Retired next = retired.peek();
          next != null && next.viewNumber() <= readers.oldest();
          next = retired.peek()) {
        try {
          free(next.memtables(), next.files());
        } finally {
          retired.remove();
        }
        any = true;
      }
      return any;
    } finally {
      reclaiming.unlock();
    }
  }

  public boolean hasRetired() {
    return !retired.isEmpty();
  }

  /** Refuses new reads, waits for those in progress, and frees everything. */
  @Override
  public void close() {
    closed = true;
    for (int attempt = 0; readers.oldest() != Long.MAX_VALUE; attempt++) {
      Waiting.backOff(attempt);
    }
    // A refused read takes a slot for an instant, so the slots are not consulted again.
    for (Retired next = retired.poll(); next != null; next = retired.poll()) {
      free(next.memtables(), next.files());
    }
    free(current.memtables(), current.tables().files());
  }

  private void free(List<Memtable> memtables, List<LiveFile> files) {
    for (Memtable memtable : memtables) {
      int pages = memtable.pages();
      memtable.close();
      memory.free(pages);
    }
    files.forEach(LiveFile::release);
  }
}
