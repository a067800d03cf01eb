package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.ByKeyspace;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import dev.varve.options.Options;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A catalog with a live {@link Table} for each of its tables. Immutable. */
public final class LiveTables {
  private final Catalog catalog;
  private final Map<Long, Table> tables = new TreeMap<>();
  private final Map<Run, TableRun> runsByIdentity = new IdentityHashMap<>();
  private final ByKeyspace<TableRun[]> runs;
  private final int mostTopRuns;

  /** Takes over the tables and runs that {@code previous} already has. */
  public LiveTables(
      Catalog catalog, @Nullable LiveTables previous, TableContext context, Options options) {
    this.catalog = catalog;
    SortedMap<Integer, TableRun[]> byKeyspace = new TreeMap<>();
    int most = 0;
    for (KeyspaceInfo keyspace : catalog.keyspaces().values()) {
      TableSettings settings = TableSettings.of(options, keyspace.name());
      for (Run run : keyspace.tree().runs()) {
        for (TableInfo info : run.tables()) {
          Table known = previous == null ? null : previous.tables.get(info.number());
          tables.put(info.number(), known != null ? known : new Table(context, info, settings));
        }
        TableRun known = previous == null ? null : previous.runsByIdentity.get(run);
        runsByIdentity.put(run, known != null ? known : resolve(run));
      }
      byKeyspace.put(
          keyspace.id(),
          keyspace.tree().runs().stream().map(runsByIdentity::get).toArray(TableRun[]::new));
      most = Math.max(most, keyspace.tree().level(0).size());
    }
    runs = new ByKeyspace<>(byKeyspace);
    mostTopRuns = most;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Collection<Table> all() {
    return Collections.unmodifiableCollection(tables.values());
  }

  public boolean contains(long number) {
    return tables.containsKey(number);
  }

  /** The live tables of a run, or of a part of one. */
  public TableRun resolve(Run run) {
    return new TableRun(
        run.tables().stream().map(info -> requireNonNull(tables.get(info.number()))).toList());
  }

  /** The most runs that any keyspace has in its top level. */
  public int mostTopRuns() {
    return mostTopRuns;
  }

  TableRun @Nullable [] runs(int keyspace) {
    return runs.get(keyspace);
  }
}
