package dev.varve.internal.state;

import dev.varve.internal.table.Table;
import dev.varve.internal.tree.TableInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Keeps the files of some tables for work that outlasts the view it started from. */
public final class RetainedTables implements AutoCloseable {
  private final LiveTables live;
  private final List<Table> retained;

  /** Retains the tables that {@code choose} picks from the current view. */
  public RetainedTables(Views views, Function<LiveTables, Collection<Table>> choose) {
    int slot = views.enter();
    try {
      live = views.current().tables();
      retained = new ArrayList<>(choose.apply(live));
      retained.forEach(Table::retain);
    } finally {
      views.exit(slot);
    }
  }

  private RetainedTables(LiveTables live, List<Table> tables) {
    this.live = live;
    this.retained = new ArrayList<>(tables);
    retained.forEach(Table::retain);
  }

  /** Retains some of these tables again, to be closed separately. */
  public RetainedTables share(List<TableInfo> tables) {
    return new RetainedTables(live, tables.stream().map(live::table).toList());
  }

  /** The tables as they were. Only the chosen ones may be read. */
  public LiveTables live() {
    return live;
  }

  @Override
  public void close() {
    retained.forEach(Table::release);
    retained.clear();
  }
}
