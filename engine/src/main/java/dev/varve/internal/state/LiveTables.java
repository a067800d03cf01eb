package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.ByKeyspace;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A catalog with a live object for each of its keyspaces and tables. Immutable. */
public final class LiveTables {
  /** A keyspace with its runs, in search order. */
  private static final class Member {
    final LiveKeyspace keyspace;
    final TableRun[] runs;

    Member(LiveKeyspace keyspace, TableRun[] runs) {
      this.keyspace = keyspace;
      this.runs = runs;
    }
  }

  private final Catalog catalog;
  private final TableContext context;
  private final Function<KeyspaceInfo, LiveKeyspace> newKeyspace;
  private final Map<Long, Table> tables = new TreeMap<>();
  private final IdentityHashMap<Run, TableRun> runs = new IdentityHashMap<>();
  private final ByKeyspace<Member> members;
  private final int mostTopRuns;

  public LiveTables(
      Catalog catalog, TableContext context, Function<KeyspaceInfo, LiveKeyspace> newKeyspace) {
    this(catalog, context, newKeyspace, null);
  }

  private LiveTables(
      Catalog catalog,
      TableContext context,
      Function<KeyspaceInfo, LiveKeyspace> newKeyspace,
      @Nullable LiveTables previous) {
    this.catalog = catalog;
    this.context = context;
    this.newKeyspace = newKeyspace;
    SortedMap<Integer, Member> byId = new TreeMap<>();
    for (KeyspaceInfo info : catalog.keyspaces().values()) {
      LiveKeyspace known = previous == null ? null : previous.keyspace(info.id());
      LiveKeyspace keyspace = known != null ? known : newKeyspace.apply(info);
      TableRun[] searchOrder =
          info.tree().runs().stream()
              .map(run -> adopt(run, keyspace, previous))
              .toArray(TableRun[]::new);
      byId.put(info.id(), new Member(keyspace, searchOrder));
    }
    members = new ByKeyspace<>(byId);
    mostTopRuns =
        catalog.keyspaces().values().stream()
            .mapToInt(info -> info.tree().level(0).size())
            .max()
            .orElse(0);
  }

  /** The tables of a later catalog, sharing all that it has in common with this one. */
  LiveTables next(Catalog later) {
    return new LiveTables(later, context, newKeyspace, this);
  }

  public Catalog catalog() {
    return catalog;
  }

  public List<LiveKeyspace> keyspaces() {
    return members.values().stream().map(member -> member.keyspace).toList();
  }

  /** The keyspace with an id, or null if it has been dropped. */
  public @Nullable LiveKeyspace keyspace(int id) {
    Member member = members.get(id);
    return member == null ? null : member.keyspace;
  }

  public Optional<LiveKeyspace> keyspace(String name) {
    return members.values().stream()
        .map(member -> member.keyspace)
        .filter(keyspace -> keyspace.name().equals(name))
        .findAny();
  }

  /** A keyspace's runs in search order. The array is shared, and must not be changed. */
  public TableRun[] runs(LiveKeyspace keyspace) {
    Member member = members.get(keyspace.id());
    if (member == null) {
      throw keyspace.droppedFailure();
    }
    return member.runs;
  }

  public Collection<Table> all() {
    return Collections.unmodifiableCollection(tables.values());
  }

  public boolean contains(long number) {
    return tables.containsKey(number);
  }

  public Table table(TableInfo info) {
    return requireNonNull(tables.get(info.number()));
  }

  /** The live tables of a run, or of a part of one. */
  public TableRun resolve(Run run) {
    return new TableRun(run.tables().stream().map(this::table).toList());
  }

  /** The most runs that any keyspace has in its top level. */
  public int mostTopRuns() {
    return mostTopRuns;
  }

  private TableRun adopt(Run run, LiveKeyspace keyspace, @Nullable LiveTables previous) {
    for (TableInfo info : run.tables()) {
      keyspace.noteExpiry(info.contents().earliestExpiry());
      Table known = previous == null ? null : previous.tables.get(info.number());
      tables.put(
          info.number(), known != null ? known : new Table(context, info, keyspace.settings()));
    }
    TableRun known = previous == null ? null : previous.runs.get(run);
    TableRun live = known != null ? known : resolve(run);
    runs.put(run, live);
    return live;
  }
}
