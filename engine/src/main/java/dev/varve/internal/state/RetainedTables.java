package dev.varve.internal.state;

import dev.varve.internal.table.LiveFile;
import dev.varve.internal.tree.TableInfo;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps some tables and their blob files for work that outlasts the view it started from. */
public final class RetainedTables implements AutoCloseable {
  private final LiveTables live;
  private final List<LiveFile> files;

  /** How many of the files it holds. */
  private int held;

  /** Retains all files of the current view. */
  public RetainedTables(Views views) {
    ReaderSlots.Slot slot = views.enter();
    try {
      live = views.current().tables();
      files = live.files();
      retain();
    } finally {
      slot.view = ReaderSlots.FREE;
    }
  }

  private RetainedTables(LiveTables live, List<LiveFile> files) {
    this.live = live;
    this.files = files;
    retain();
  }

  /** Retains some of these tables again, to be closed separately. */
  public RetainedTables share(List<TableInfo> tables) {
    Set<LiveFile> shared = new LinkedHashSet<>();
    for (TableInfo info : tables) {
      shared.add(live.table(info));
      shared.addAll(live.table(info).blobs());
    }
    return new RetainedTables(live, List.copyOf(shared));
  }

  /** The tables as they were. Only the chosen ones may be read. */
  public LiveTables live() {
    return live;
  }

  @Override
  public void close() {
    for (; held > 0; held--) {
      files.get(held - 1).release();
    }
  }

  private void retain() {
    try {
      for (; held < files.size(); held++) {
        files.get(held).retain();
      }
    } catch (Throwable e) {
      close();
      throw e;
    }
  }
}
