package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.ByKeyspace;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Terrain;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.tree.BlobInfo;
import dev.varve.internal.tree.BlobUses;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A catalog with a live object for each of its keyspaces and files. Immutable. */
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
  private final Map<Long, BlobFile> blobs = new TreeMap<>();
  private final IdentityHashMap<Run, TableRun> runs = new IdentityHashMap<>();
  private final ByKeyspace<Member> members;
  private final boolean hasFullTopLevel;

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
      info.blobs().all().forEach(file -> adopt(file.info(), keyspace, previous));
      TableRun[] searchOrder =
          info.tree().runs().stream()
              .map(run -> adopt(run, keyspace, previous))
              .toArray(TableRun[]::new);
      byId.put(info.id(), new Member(keyspace, searchOrder));
    }
    members = new ByKeyspace<>(byId);
    hasFullTopLevel =
        keyspaces().stream()
            .anyMatch(keyspace ->
                catalog.keyspace(keyspace.id()).tree().level(0).size()
                    >= LayoutPolicy.maxTopRuns(keyspace.options().layout()));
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

  public Collection<BlobFile> blobs() {
    return Collections.unmodifiableCollection(blobs.values());
  }

  /** The tables and the blob files. */
  public List<LiveFile> files() {
    return Stream.<LiveFile>concat(tables.values().stream(), blobs.values().stream()).toList();
  }

  /** Whether a table or blob file has this number. */
  public boolean contains(long number) {
    return tables.containsKey(number) || blobs.containsKey(number);
  }

  public Table table(TableInfo info) {
    return requireNonNull(tables.get(info.number()));
  }

  /** The live tables of a run, or of a part of one. */
  public TableRun resolve(List<TableInfo> inOrder) {
    return new TableRun(inOrder.stream().map(this::table).toList());
  }

  /** The policy for the garbage in a keyspace's tables. It reads them, so they must be held. */
  public GarbagePolicy garbagePolicy(Terrain terrain, Horizon horizon) {
    GarbagePolicy.Tables files =
        new GarbagePolicy.Tables() {
          @Override
          public Fragments rangeDeletes(TableInfo info) {
            return table(info).rangeDeletes();
          }

          @Override
          public long estimateBytes(TableInfo info, KeyRange range) {
            return table(info).estimateBytes(range);
          }
        };
    return new GarbagePolicy(terrain, files, horizon.endOf(Horizon.OLDEST_STRIPE), horizon.time());
  }

  /** Whether some keyspace has so many runs in its top level that writers must wait. */
  public boolean hasFullTopLevel() {
    return hasFullTopLevel;
  }

  private void adopt(BlobInfo info, LiveKeyspace keyspace, @Nullable LiveTables previous) {
    BlobFile known = previous == null ? null : previous.blobs.get(info.number());
    blobs.put(
        info.number(),
        known != null ? known : new BlobFile(context, info, keyspace.settings().readMode()));
  }

  private Table open(TableInfo info, LiveKeyspace keyspace) {
    BlobUses uses = info.contents().blobs();
    List<BlobFile> used =
        IntStream.range(0, uses.size())
            .mapToObj(i -> requireNonNull(blobs.get(uses.file(i))))
            .toList();
    return new Table(context, info, keyspace.settings(), used);
  }

  private TableRun adopt(Run run, LiveKeyspace keyspace, @Nullable LiveTables previous) {
    for (TableInfo info : run.tables()) {
      keyspace.noteExpiry(info.contents().earliestExpiry());
      Table known = previous == null ? null : previous.tables.get(info.number());
      tables.put(info.number(), known != null ? known : open(info, keyspace));
    }
    TableRun known = previous == null ? null : previous.runs.get(run);
    TableRun live = known != null ? known : resolve(run.tables());
    runs.put(run, live);
    return live;
  }
}
