package dev.varve.internal.state;

import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.table.LiveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Advances a read-only store from view to view. The writer keeps no old versions for a read-only
 * store's snapshots and cursors, so each of those stays with the view in which it began. This class
 * frees an old view's memtable and files once nothing uses them.
 */
public final class PastViews implements AutoCloseable {
  private final Views views;
  private final Snapshots snapshots;

  /** From the oldest. Guarded by this object's monitor. */
  private final List<ReadView> past = new ArrayList<>();

  public PastViews(Views views, Snapshots snapshots) {
    this.views = views;
    this.snapshots = snapshots;
  }

  /** Shows the writes of a memtable up to a sequence number, over some tables. */
  public synchronized void advance(LiveVersion tables, Memtable memtable, long sequence) {
    var _ =
        snapshots.whileNoneOpens(() -> {
          ReadView old = views.current();
          // Publish the writes first, since the new tables may already lack rows that they delete.
          memtable.publish(sequence);
          if (!shows(old, tables, memtable)) {
            past.add(old);
            views.follow(tables, memtable);
          }
          return old;
        });
  }

  /**
   * Retires what no open point needs. It costs a step for each of those, if there is a past view.
   */
  public synchronized void sweep() {
    if (!past.isEmpty()) {
      keepOnly(snapshots.views());
    }
  }

  /** The views free it all, once their reads have ended. */
  @Override
  public synchronized void close() {
    keepOnly(Set.of());
  }

  /**
   * A file or memtable is always in consecutive views, so checking the two neighbours is enough.
   */
  private void keepOnly(Set<ReadView> inUse) {
    ReadView older = null;
    for (int index = 0; index < past.size(); ) {
      ReadView view = past.get(index);
      if (inUse.stream().anyMatch(it -> shows(it, view.tables(), view.active()))) {
        older = view;
        index++;
        continue;
      }
      ReadView newer = index + 1 < past.size() ? past.get(index + 1) : views.current();
      List<LiveFile> files = newer.tables().filesGoneSince(view.tables());
      LiveVersion earlier = older == null ? null : older.tables();
      files.removeIf(file -> earlier != null && earlier.contains(file));
      boolean sharesMemtable =
          view.active().equals(newer.active())
              || (older != null && view.active().equals(older.active()));
      List<Memtable> memtables = sharesMemtable ? List.of() : view.memtables();
      past.remove(index);
      views.retire(memtables, files);
    }
  }

  private static boolean shows(ReadView view, LiveVersion tables, Memtable memtable) {
    return view.tables().equals(tables) && view.active().equals(memtable);
  }
}
