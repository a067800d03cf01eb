package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Destination;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableRun;
import org.jspecify.annotations.Nullable;

/** The search for one key at a time, with all the objects it needs, for one call at a time. */
final class Lookup {
  /** What one source had to say. */
  private enum Outcome {
    /** The cursor is on a put or a delete. */
    FOUND,
    RANGE_DELETED,
    LOOK_FURTHER
  }

  final Key key = new Key();
  final Destination destination = new Destination();
  final BatchLookahead lookahead;

  private final Views views;
  private final StoreTime time;
  private final Resolver resolver = new Resolver();
  private final MemtableCursor inMemory = new MemtableCursor();
  private final RunCursor onDisk;
  private long sequence;

  Lookup(ReadContext context) {
    views = context.views();
    time = context.time();
    lookahead = new BatchLookahead(context);
    onDisk = RunCursor.prefetching(context.tables(), lookahead.prefetch);
  }

  /** Fixes the point in time for the searches of one call, and returns the view to search. */
  ReadView begin(LiveKeyspace keyspace, @Nullable ReadPoint point) {
    ReadView view = views.current();
    if (point != null) {
      point.checkOpen();
      sequence = point.sequence();
      resolver.setTime(point.time());
      return view;
    }
    sequence = view.sequence();
    resolver.setTime(Long.MIN_VALUE);
    return keyspace.mayExpire() ? beginWithTime() : view;
  }

  /**
   * The time must not be later than the sequence number, or a row that was renewed in time could
   * seem to have expired. Nor may it be earlier than the compactions behind the view.
   */
  private ReadView beginWithTime() {
    while (true) {
      ReadView view = views.current();
      resolver.setTime(time.now());
      sequence = view.sequence();
      if (views.current().number() == view.number()) {
        return view;
      }
    }
  }

  /** Returns the row of {@link #key}, readable until the next search, or null. */
  @Nullable Entry find(ReadView view, LiveKeyspace keyspace, @Nullable Workspace workspace) {
    resolver.beginKey();
    TableRun[] runs = view.tables().runs(keyspace);
    if (workspace == null) {
      return resolve(keyspace, searchStore(view, keyspace, runs));
    }
    PendingCursor own = workspace.cursor();
    Outcome outcome = consult(own, own.find(key), workspace.coverage(), workspace.lastSequence());
    Entry last = outcome == Outcome.FOUND ? own : null;
    if (outcome == Outcome.LOOK_FURTHER) {
      workspace.noteRead(key);
      last = searchStore(view, keyspace, runs);
    }
    Entry row = resolve(keyspace, last);
    workspace.noteExpiry(resolver.earliestExpiry());
    return row;
  }

  private @Nullable Entry resolve(LiveKeyspace keyspace, @Nullable Entry last) {
    Entry row = resolver.resolve(keyspace, key, last);
    if (resolver.latestExpired() != Long.MIN_VALUE) {
      time.witness(resolver.latestExpired());
    }
    return row;
  }

  /** Gathers operands, and returns the put or delete beneath them if there is one. */
  private @Nullable Entry searchStore(ReadView view, LiveKeyspace keyspace, TableRun[] runs) {
    long hash = KeyHash.of(key);
    for (int age = 0; age < view.memtableCount(); age++) {
      Memtable memtable = view.memtable(age);
      EntryTree tree = memtable.tree(keyspace.id());
      if (tree != null) {
        boolean hasKey = memtable.mayContain(hash) && inMemory.open(tree).find(key);
        Outcome outcome = consult(inMemory, hasKey, tree.rangeDeletes(), sequence);
        if (outcome != Outcome.LOOK_FURTHER) {
          return outcome == Outcome.FOUND ? inMemory : null;
        }
      }
    }
    for (TableRun run : runs) {
      Outcome outcome = consult(onDisk, onDisk.open(run).find(key, hash), run.coverage(), sequence);
      if (outcome != Outcome.LOOK_FURTHER) {
        return outcome == Outcome.FOUND ? onDisk : null;
      }
    }
    return null;
  }

  /** Range deletes count even where the source lacks the key: a filter speaks only of rows. */
  private Outcome consult(
      EntryCursor versions, boolean hasKey, @Nullable Coverage coverage, long ceiling) {
    RangeDelete delete = coverage == null ? null : coverage.covering(key, ceiling);
    for (boolean more = hasKey; more; more = versions.older()) {
      if (delete != null && versions.sequence() < delete.sequence()) {
        break;
      }
      if (versions.sequence() <= ceiling && !resolver.absorb(versions)) {
        return Outcome.FOUND;
      }
    }
    return delete == null ? Outcome.LOOK_FURTHER : Outcome.RANGE_DELETED;
  }
}
