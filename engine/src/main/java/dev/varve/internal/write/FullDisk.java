package dev.varve.internal.write;

import static java.util.Objects.requireNonNullElseGet;

import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.Views;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.Reserve;
import dev.varve.internal.version.TableInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The ways to free space on a full disk. None of them needs a free byte.
 *
 * <p>Dropping a keyspace is an edit of the manifest, and so is a range delete that the log has no
 * room for. A further edit removes the tables that such deletes cover, without waiting for a flush.
 * These edits go into the manifest's reserve. Before each, all earlier writes are made durable
 * where they are, so a crash still leaves a prefix of the store's history.
 */
public final class FullDisk {
  private final Views views;
  private final Snapshots snapshots;
  private final Installer installer;
  private final Health health;
  private final Lifecycle lifecycle;
  private final MemtableShare.Account memory;
  private final LogManager logManager;
  private final boolean hasLog;
  private final Trash trash;

  public FullDisk(
      Views views,
      Snapshots snapshots,
      Installer installer,
      Health health,
      Lifecycle lifecycle,
      MemtableShare.Account memory,
      Trash trash,
      LogManager logManager,
      boolean hasLog) {
    this.hasLog = hasLog;
    this.views = views;
    this.snapshots = snapshots;
    this.installer = installer;
    this.health = health;
    this.lifecycle = lifecycle;
    this.memory = memory;
    this.logManager = logManager;
    this.trash = trash;
  }

  /** Drops the keyspace with this name, if there is one, after all earlier writes. */
  public void dropKeyspace(String name) {
    logManager.sync();
    logManager.drops.run(() -> logManager.betweenWrites(() -> commitDrop(name)));
    views.reclaim();
    if (health.isDiskFull() || !installer.replenishReserve()) {
      emptyTrash();
      awaitRestart();
    }
  }

  /**
   * Deletes the files that hold nothing for any reader, and lets go of the space that was set aside
   * for a flush. Returns whether that gave any space back.
   */
  public boolean makeRoom(Throwable diskFull) {
    boolean released = logManager.lendFlushSpace(diskFull);
    return deleteDeadTables() || released;
  }

  /**
   * Deletes the tables that no reader needs. Unlike {@link #makeRoom}, it leaves the space of a
   * flush alone, so a compaction may call it.
   */
  public boolean deleteDeadTables() {
    boolean gained = false;
    long seenByAll = views.current().sequence(); // First, so no later snapshot is missed.
    Horizon horizon = snapshots.horizon();
    seenByAll = Math.min(seenByAll, horizon.seenByAll());
    long durable = logManager.trySync(seenByAll) ? seenByAll : 0;
    while (installer.removeTables(view -> deadTables(view, horizon, durable))) {
      gained = true;
    }
    emptyTrash();
    return gained;
  }

  /**
   * Commits a batch of range deletes that has just been refused for want of space. Returns false if
   * its precondition does not hold.
   */
  boolean deleteRanges(WriteBatch batch, Precondition precondition, DiskFullException refusal) {
    return lifecycle.call(() -> {
      try {
        if (!hasLog) {
          logManager.sync();
        }
        if (!logManager.callBetweenWrites(() -> commitToManifest(batch, precondition, refusal))) {
          return false;
        }
      } catch (StoreException e) {
        // The first attempt may have reached the log.
        throw refusal.isOutcomeUnknown() ? refusal : e;
      }
      try {
        if (makeRoom(refusal)) {
          awaitRestart();
        }
      } catch (StoreException leftToTheNextFlush) {
        // The deletes are committed all the same.
      }
      return true;
    });
  }

  /**
   * Applies to a memtable the range deletes that only the manifest has. They follow the logged
   * writes.
   */
  public static void apply(List<Edit.DeleteRange> deletes, Memtable memtable) {
    for (Edit.DeleteRange delete : deletes) {
      memtable.deleteRange(delete.keyspace(), new RangeDelete(delete.range(), delete.sequence()));
    }
    if (!deletes.isEmpty()) {
      memtable.publish(deletes.getLast().sequence());
    }
  }

  /** A drop takes a sequence number, so that a backup and a feed agree on its place. */
  private void commitDrop(String name) {
    ReadView view = views.current();
    LiveKeyspace keyspace = view.tables().keyspace(name).orElse(null);
    if (keyspace == null) {
      return;
    }
    boolean isDurable = logManager.trySync(view.sequence());
    if (!isWhole(view) || (hasLog && !isDurable)) {
      throw Failures.notApplied(requireNonNullElseGet(health.outage, () -> Failures.closed("log")));
    }
    long sequence = view.sequence() + 1;
    KeptChanges.Part drop =
        new KeptChanges.Part(KeptChanges.Part.DROP, keyspace.id(), name, KeyRange.ALL, List.of());
    Edit edit =
        Edit.of(new Edit.DropKeyspace(keyspace.id()), new Edit.DropSequence(sequence))
            .and(keep(sequence, sequence, List.of(drop)));
    if (hasLog && health.inOutage()) {
      // The log may hold a failed write with this number. A range delete makes replay ignore it.
      edit = edit.and(new Edit.DeleteRange(keyspace.id(), KeyRange.ALL, sequence));
    }
    try {
      installer.installOnFullDisk(edit);
      view.active().publish(sequence);
    } catch (Error e) {
      health.outage = health.outage == null ? e : health.outage; // No write may take the number.
      throw e;
    }
    if (isDurable) {
      logManager.log().noteDurable(sequence);
    }
    if (view.version().kept().commits().size() >= KeptChanges.MAX_ENTRIES) {
      memory.requestFlush(); // Kept commits are trimmed only after a flush.
    }
  }

  /** Whether the next sequence number is free, and publishing it would show no failed write. */
  private static boolean isWhole(ReadView view) {
    return !view.active().hasUnpublished() && view.version().lastSequence() <= view.sequence();
  }

  private Edit keep(long first, long last, List<KeptChanges.Part> parts) {
    return views.current().version().kept().isOn()
        ? Edit.of(Edit.Keep.of(first, last, parts))
        : Edit.of();
  }

  private boolean commitToManifest(
      WriteBatch batch, Precondition precondition, DiskFullException refusal) {

    health.beginOutage(refusal); // No later write may go into the same log.
    ReadView view = views.current();
    Memtable active = view.active();
    boolean followsAllWrites = isWhole(view) && logManager.trySync(view.sequence());
    if (!health.isDiskFull() || !followsAllWrites) {
      throw refusal;
    }
    if (!precondition.holdsAfter(List.of())) {
      return false;
    }
    List<Edit.DeleteRange> deletes = new ArrayList<>();
    batch.setFirstSequence(view.sequence() + 1);
    BatchReader writes = new BatchReader();
    for (writes.open(batch); writes.next(); ) {
      deletes.add(new Edit.DeleteRange(writes.keyspace(), writes.range(), writes.sequence()));
    }
    List<KeptChanges.Part> parts = new ArrayList<>();
    for (Edit.DeleteRange delete : deletes) {
      LiveKeyspace keyspace = view.tables().keyspace(delete.keyspace());
      if (keyspace != null) {
        parts.add(
            new KeptChanges.Part(
                KeptChanges.Part.DELETE_RANGE,
                keyspace.id(),
                keyspace.name(),
                delete.range(),
                List.of()));
      }
    }
    Edit edit =
        new Edit(List.copyOf(deletes)).and(keep(view.sequence() + 1, writes.sequence(), parts));
    if (!Reserve.hasRoomToSpare(view.version().apply(edit))
        && !deletes.stream().allMatch(delete -> freesATable(view, delete))) {
      throw new DiskFullException(
          "The write was not applied: the disk is full, and the reserve now takes only range"
              + " deletes that cover a whole table",
          refusal.getCause(),
          false);
    }
    installer.installOnFullDisk(edit);
    try {
      apply(deletes, active);
      memory.setActive(active.heldBytes());
      logManager.log().noteDurable(active.lastSequence());
    } catch (RuntimeException | Error e) {
      throw Failures.outcomeUnknown(e);
    }
    return true;
  }

  /** Waits for the flush that ends the outage, so that the caller's next write is accepted. */
  private void awaitRestart() {
    try {
      if (health.isDiskFull()) {
        logManager.flush();
      }
    } catch (StoreException | IllegalStateException stillFullOrClosing) {
      // What the caller asked for is done.
    }
  }

  private void emptyTrash() {
    views.reclaim();
    trash.deleteAll();
    installer.replenishReserve();
  }

  /** Deletes in memory count up to the sequence number {@code durable}. */
  private Edit deadTables(ReadView view, Horizon horizon, long durable) {
    List<Edit.Change> removals = new ArrayList<>();
    for (LiveKeyspace keyspace : view.tables().keyspaces()) {
      List<RangeDeleteLog> deletes = deletesInMemory(view, keyspace.id());
      TreeShape shape = view.tables().shape(keyspace);
      List<TableInfo> dead =
          shape
              .tree()
              .tables()
              .filter(it -> Coverage.covers(deletes, it.range(), durable))
              .toList();
      if (dead.isEmpty()) {
        dead =
            view.tables()
                .garbagePolicy(keyspace, shape, horizon, Scope.ALL)
                .chooseDrop(_ -> true)
                .filter(plan ->
                    horizon.permitReclaiming(
                        plan.latestExpiryBy(horizon.time()).orElse(Long.MIN_VALUE)))
                .map(Plan::tables)
                .orElse(List.of());
      }
      dead.forEach(table -> removals.add(new Edit.RemoveTable(keyspace.id(), table.number())));
    }
    return new Edit(removals);
  }

  private static boolean freesATable(ReadView view, Edit.DeleteRange delete) {
    List<RangeDeleteLog> earlier = deletesInMemory(view, delete.keyspace());
    return Stream.ofNullable(view.version().keyspaces().get(delete.keyspace()))
        .flatMap(keyspace -> keyspace.tree().tables())
        .map(TableInfo::range)
        .anyMatch(keys ->
            keys.equals(keys.intersection(delete.range()))
                && !Coverage.covers(earlier, keys, Long.MAX_VALUE));
  }

  private static List<RangeDeleteLog> deletesInMemory(ReadView view, int keyspace) {
    return view.memtables().stream()
        .flatMap(memtable -> Stream.ofNullable(memtable.tree(keyspace)))
        .flatMap(tree -> Stream.ofNullable(tree.rangeDeletes()))
        .toList();
  }
}
