package dev.varve.internal.read;

import dev.varve.error.ConflictException;
import dev.varve.internal.entry.Footprint;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.KeyRanges;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.state.ReadPoint;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The reads of a transaction in progress, and the check that lets it commit. */
public final class OpenTransaction implements AutoCloseable {
  /**
   * How many times a commit may unlock and check again, to avoid a costly check under the write
   * lock.
   */
  private static final int MAX_DEFERRALS = 3;

  /** Up to so many searches are made under the lock at once: a fraction of a millisecond. */
  private static final int MAX_SEARCHES_UNDER_LOCK = 256;

  /** Each is compared with every recent write, under the write lock. */
  private static final int MAX_HASHED_READS = 16;

  private final ReadContext context;
  private final ReadPoint point;
  private final Map<LiveKeyspace, Workspace> workspaces = LinkedHashMap.newLinkedHashMap(1);

  private @Nullable Workspace lastUsed;
  private Footprint reads = Footprint.NONE;
  private Footprint conflicts = Footprint.NONE;

  public OpenTransaction(ReadContext context) {
    this.context = context;
    this.point = context.snapshots().begin();
  }

  public ReadPoint point() {
    return point;
  }

  public Workspace workspace(LiveKeyspace keyspace) {
    point.checkOpen();
    Workspace workspace = lastUsed;
    if (workspace == null || !workspace.keyspace().equals(keyspace)) {
      workspace = workspaces.computeIfAbsent(keyspace, _ -> new Workspace(keyspace, point));
      lastUsed = workspace;
    }
    return workspace;
  }

  /** Returns what forgets the writes that are made from now on. Reads stay noted. */
  public Runnable savepoint() {
    Map<Workspace, Long> marks = new HashMap<>();
    workspaces.values().forEach(workspace -> marks.put(workspace, workspace.mark()));
    return () -> workspaces.values().forEach(it -> it.forgetAfter(marks.getOrDefault(it, 0L)));
  }

  /**
   * Checks the reads against all writes so far, without a lock. Then {@code write} applies the
   * writes under the write lock, provided that the few commits since that check have not changed a
   * read either. A short transaction tries {@link #commitIfUntouched} first.
   *
   * @throws ConflictException if a read would now give another result
   */
  public void commit(Predicate<Precondition> write) {
    if (commitIfUntouched(write)) {
      return;
    }
    collectReads();
    long checked = point.sequence();
    for (int round = 0; ; round++) {
      long since = checkFrom(checked);
      boolean mayDefer = round < MAX_DEFERRALS;
      if (write.test(ahead -> isStillValid(since, ahead, mayDefer))) {
        return;
      }
      checked = since;
    }
  }

  /** The keys that it has read and the whole ranges of its cursors, once it has tried to commit. */
  public Footprint reach() {
    Footprint reach = reads;
    for (Workspace workspace : workspaces.values()) {
      reach = reach.with(workspace.keyspace().id(), workspace.rangesScanned());
    }
    return reach;
  }

  /** The reads that others' writes have changed, once its commit has failed. */
  public Footprint conflicts() {
    return conflicts;
  }

  @Override
  public void close() {
    point.close();
  }

  /** The usual case: it has read a few keys, and the hashes of the few writes since are others. */
  private boolean commitIfUntouched(Predicate<Precondition> write) {
    long[] hashes = hashesRead();
    return hashes != null
        && write.test(ahead -> {
          point.checkOpen();
          return isUntouched(hashes) && findExpiry() == null && !isWrittenBy(ahead);
        });
  }

  private boolean isUntouched(long[] hashes) {
    return !context.views().current().active().mayHaveChanged(point.sequence(), hashes);
  }

  /** Null if it has used a cursor, or read many keys. */
  private long @Nullable [] hashesRead() {
    int count = 0;
    for (Workspace workspace : workspaces.values()) {
      count += workspace.keysRead().size();
      if (workspace.hasScanned() || count > MAX_HASHED_READS) {
        return null;
      }
    }
    long[] hashes = new long[count];
    for (Workspace workspace : workspaces.values()) {
      for (Key key : workspace.keysRead()) {
        hashes[--count] = KeyHash.of(key);
      }
    }
    return hashes;
  }

  private void collectReads() {
    if (reads.isEmpty()) {
      for (Workspace workspace : workspaces.values()) {
        reads = reads.with(workspace.keyspace().id(), workspace.rangesRead());
      }
    }
  }

  private boolean isWrittenBy(List<WriteBatch> batches) {
    for (int i = 0; i < batches.size(); i++) {
      collectReads();
      if (reads.isWrittenBy(batches.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the last write that it has checked against. */
  private long checkFrom(long since) {
    String problem = findExpiry();
    if (problem != null) {
      throw conflict(problem);
    }
    long last = context.views().current().sequence();
    if (last > since && !reads.isEmpty()) {
      conflicts =
          context.views().read(view -> changes(new ConflictCheck(context.tables(), view, since)));
    }
    for (LiveKeyspace keyspace : workspaces.keySet()) {
      KeyRanges changed = conflicts.byKeyspace().get(keyspace.id());
      if (changed != null) {
        KeyRange first = changed.get(0);
        throw conflict(
            "what it read in %s%s has changed"
                .formatted(
                    keyspace.name(), first.hasStart() ? " from key " + first.start() + " on" : ""));
      }
    }
    return last;
  }

  /**
   * The check under the write lock. With {@code mayDefer}, false may also mean that it is too
   * costly.
   */
  private boolean isStillValid(long since, List<WriteBatch> ahead, boolean mayDefer) {
    point.checkOpen();
    if (findExpiry() != null) {
      return false;
    }
    if (reads.isEmpty()) {
      return true;
    }
    if (isWrittenBy(ahead)) {
      return false;
    }
    long writes = context.views().current().sequence() - since;
    return writes == 0
        || context
            .views()
            .read(view -> {
              ConflictCheck check = new ConflictCheck(context.tables(), view, since);
              boolean isCostly =
                  check.needsTables()
                      || (writes > MAX_SEARCHES_UNDER_LOCK
                          && countReads() > MAX_SEARCHES_UNDER_LOCK);
              return !(mayDefer && isCostly) && changes(check).isEmpty();
            });
  }

  private Footprint changes(ConflictCheck check) {
    point.checkOpen();
    Footprint changed = Footprint.NONE;
    for (LiveKeyspace keyspace : workspaces.keySet()) {
      KeyRanges read = reads.byKeyspace().get(keyspace.id());
      changed = read == null ? changed : changed.with(keyspace.id(), check.changed(keyspace, read));
    }
    return changed;
  }

  private long countReads() {
    return reads.byKeyspace().values().stream().mapToLong(KeyRanges::size).sum();
  }

  /** Says how the time has changed what it read, if it has. */
  private @Nullable String findExpiry() {
    for (Workspace workspace : workspaces.values()) {
      LiveKeyspace keyspace = workspace.keyspace();
      keyspace.checkLive();
      if (workspace.dependsOnTime()) {
        long now = context.time().now();
        if (workspace.earliestExpiry() <= now) {
          context.time().witness(workspace.earliestExpiry());
          return "a row that it read in " + keyspace.name() + " has expired";
        }
        if (now < point.time()) {
          return "the clock was set back, so rows of " + keyspace.name() + " may return";
        }
      }
    }
    return null;
  }

  private ConflictException conflict(String problem) {
    context.tables().counters().conflicts.increment();
    return new ConflictException("The transaction was not applied: " + problem);
  }
}
