package dev.varve.internal.state;

import dev.varve.internal.table.LiveFile;
import dev.varve.internal.tree.TableInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps some tables and their blob files for work that outlasts the view it started from. */
public final class RetainedTables implements AutoCloseable {
  private final LiveTables live;
  private final List<LiveFile> retained;

  /** Retains all files of the current view. */
  public RetainedTables(Views views) {
    int slot = views.enter();
    try {
      live = views.current().tables();
      retained = new ArrayList<>(live.files());
      retained.forEach(LiveFile::retain);
    } finally {
      views.exit(slot);
    }
  }

  private RetainedTables(LiveTables live, Collection<LiveFile> files) {
    this.live = live;
    this.retained = new ArrayList<>(files);
    retained.forEach(LiveFile::retain);
  }

  /** Retains some of these tables again, to be closed separately. */
  public RetainedTables share(List<TableInfo> tables) {
    Set<LiveFile> files = new LinkedHashSet<>();
    for (TableInfo info : tables) {
      files.add(live.table(info));
      files.addAll(live.table(info).blobs());
    }
    return new RetainedTables(live, files);
  }

  /** The tables as they were. Only the chosen ones may be read. */
  public LiveTables live() {
    return live;
  }

  @Override
  public void close() {
    retained.forEach(LiveFile::release);
    retained.clear();
  }
}
