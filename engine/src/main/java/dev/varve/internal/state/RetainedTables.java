package dev.varve.internal.state;

import dev.varve.internal.table.LiveFile;
import dev.varve.internal.version.TableInfo;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps some tables and their blob files for work that outlasts the view it started from. */
public final class RetainedTables implements AutoCloseable {
  private final LiveVersion live;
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

  /** Some tables of a view, which it holds only from {@link #retain} on. */
  public RetainedTables(LiveVersion live, List<TableInfo> tables) {
    Set<LiveFile> chosen = new LinkedHashSet<>();
    for (TableInfo info : tables) {
      chosen.add(live.table(info));
      chosen.addAll(live.table(info).blobs());
    }
    this.live = live;
    files = List.copyOf(chosen);
  }

  /** The tables as they were. Only the chosen ones may be read. */
  public LiveVersion live() {
    return live;
  }

  @Override
  public void close() {
    for (; held > 0; held--) {
      files.get(held - 1).release();
    }
  }

  /** The caller is still inside the read of the view. */
  public void retain() {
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
