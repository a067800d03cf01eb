package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.RunChange;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import dev.varve.internal.version.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A version with a live object for each of its keyspaces and files. Immutable. The next one shares
 * all that an edit leaves alone, and costs in proportion to the rest.
 */
public final class LiveVersion {
  /** A keyspace at one version of its files. */
  public static final class Member {
    private static final AtomicLong IDS = new AtomicLong();

    /** Identifies this set of runs in the cache. It is above 0, and unique within the JVM. */
    public final long id = IDS.incrementAndGet();

    private final LiveKeyspace keyspace;
    private final KeyspaceInfo info;

    private final TableRun[] runs;
    private final boolean hasFullLevel0;

    /** Estimated when first needed. */
    private volatile @Nullable HiddenBytes hidden;

    private Member(LiveKeyspace keyspace, KeyspaceInfo info, TableRun[] runs) {
      this.keyspace = keyspace;
      this.info = info;
      this.runs = runs;
      hasFullLevel0 =
          keyspace.settings().tuning().compactsAutomatically()
              && info.tree().level(0).size()
                  >= LayoutPolicy.maxLevel0Runs(keyspace.options().layout());
    }

    public LiveKeyspace keyspace() {
      return keyspace;
    }

    /** In search order. The array is shared, and must not be changed. */
    public TableRun[] runs() {
      return runs;
    }
  }

  private final Version version;
  private final TableContext context;
  private final Function<KeyspaceInfo, LiveKeyspace> newKeyspace;

  // The constructor alone changes these.
  private NumberMap<Member> members = NumberMap.empty();
  private NumberMap<List<LiveKeyspace>> byNameHash = NumberMap.empty();
  private NumberMap<LiveFile> files = NumberMap.empty();
  private int fullLevel0s;

  public LiveVersion(
      Version version, TableContext context, Function<KeyspaceInfo, LiveKeyspace> newKeyspace) {
    this.version = version;
    this.context = context;
    this.newKeyspace = newKeyspace;
    version.keyspaces().compareWith(NumberMap.empty(), (id, _, info) -> update(id, info));
  }

  private LiveVersion(Version later, LiveVersion previous) {
    version = later;
    context = previous.context;
    newKeyspace = previous.newKeyspace;
    members = previous.members;
    byNameHash = previous.byNameHash;
    files = previous.files;
    fullLevel0s = previous.fullLevel0s;
    later.keyspaces().compareWith(previous.version.keyspaces(), (id, _, info) -> update(id, info));
  }

  public LiveVersion next(Version later) {
    return new LiveVersion(later, this);
  }

  public Version version() {
    return version;
  }

  /** By keyspace id. A keyspace that an edit leaves alone keeps its member. */
  public NumberMap<Member> members() {
    return members;
  }

  public List<LiveKeyspace> keyspaces() {
    return members.values().stream().map(Member::keyspace).toList();
  }

  /** The keyspace with an id, or null if it has been dropped. */
  public @Nullable LiveKeyspace keyspace(int id) {
    Member member = members.get(id);
    return member == null ? null : member.keyspace;
  }

  public Optional<LiveKeyspace> keyspace(String name) {
    return withHashOf(name).stream().filter(keyspace -> keyspace.name().equals(name)).findAny();
  }

  /** Throws if the keyspace has been dropped. One that was created later is empty. */
  public Member member(LiveKeyspace keyspace) {
    Member member = members.get(keyspace.id());
    return member != null ? member : absent(keyspace);
  }

  /** See {@link Member#runs}. */
  public TableRun[] runs(LiveKeyspace keyspace) {
    return member(keyspace).runs;
  }

  public List<Table> all() {
    return files().stream().filter(Table.class::isInstance).map(Table.class::cast).toList();
  }

  public List<BlobFile> blobs() {
    return files().stream().filter(BlobFile.class::isInstance).map(BlobFile.class::cast).toList();
  }

  /** The tables and the blob files. */
  public List<LiveFile> files() {
    return files.values();
  }

  public boolean hasFiles() {
    return files.size() > 0;
  }

  /** Whether a table or blob file has this number. */
  public boolean contains(long number) {
    return files.contains(number);
  }

  public Table table(TableInfo info) {
    return (Table) requireNonNull(files.get(info.number()));
  }

  /** The live tables of a run, or of a part of one. */
  public TableRun resolve(List<TableInfo> inOrder) {
    return new TableRun(inOrder.stream().map(this::table).toList());
  }

  /** A keyspace's tree as the policies see it. */
  public TreeShape shape(LiveKeyspace keyspace) {
    return keyspace.shape(version.keyspace(keyspace.id()).tree());
  }

  /** For a keyspace's tables, which the caller must hold. */
  public HiddenBytes hiddenBytes(LiveKeyspace keyspace) {
    Member member = requireNonNull(members.get(keyspace.id()));
    HiddenBytes known = member.hidden;
    if (known == null) {
      known = hiddenBytes(keyspace, null);
      member.hidden = known;
    }
    return known;
  }

  /** The same beneath some writes in memory. */
  public HiddenBytes hiddenBytes(LiveKeyspace keyspace, @Nullable EntryTree memtable) {
    List<TableRun> runs = List.of(runs(keyspace));
    int quarantined = version.keyspace(keyspace.id()).tree().level(Tree.QUARANTINE).size();
    return new HiddenBytes(context, runs, quarantined, memtable);
  }

  /** The policy for the garbage in a keyspace's tables. It reads them, so they must be held. */
  public GarbagePolicy garbagePolicy(
      LiveKeyspace keyspace, TreeShape shape, Horizon horizon, Scope scope) {
    return new GarbagePolicy(
        shape, scope, new GarbageReader(this, keyspace), horizon.seenByAll(), horizon.time());
  }

  /** Whether some keyspace has so many runs in level 0 that writers must wait. */
  public boolean hasFullLevel0() {
    return fullLevel0s > 0;
  }

  public boolean hasFullLevel0(int keyspace) {
    Member member = members.get(keyspace);
    return member != null && member.hasFullLevel0;
  }

  /** A file that has gone and come back has a new object, which does not count as the old one. */
  boolean contains(LiveFile file) {
    return file.equals(files.get(file.number()));
  }

  List<LiveFile> filesGoneSince(LiveVersion earlier) {
    return goneSince(earlier.files, files, file -> !contains(file));
  }

  List<LiveKeyspace> keyspacesGoneSince(LiveVersion earlier) {
    return goneSince(earlier.members, members, it -> !members.contains(it.keyspace.id())).stream()
        .map(Member::keyspace)
        .toList();
  }

  private Member absent(LiveKeyspace keyspace) {
    if (keyspace.id() < version.identity().nextKeyspaceId()) {
      throw keyspace.droppedFailure();
    }
    return new Member(
        keyspace, KeyspaceInfo.empty(keyspace.id(), keyspace.name()), new TableRun[0]);
  }

  private static <T> List<T> goneSince(
      NumberMap<T> earlier, NumberMap<T> later, Predicate<T> isGone) {
    List<T> gone = new ArrayList<>();
    later.compareWith(
        earlier,
        (_, before, _) -> {
          if (before != null && isGone.test(before)) {
            gone.add(before);
          }
        });
    return gone;
  }

  /** Brings one keyspace up to date. With no {@code info}, it has been dropped. */
  private void update(long id, @Nullable KeyspaceInfo info) {
    Member old = members.get(id);
    LiveKeyspace keyspace = old != null ? old.keyspace : newKeyspace.apply(requireNonNull(info));
    KeyspaceInfo none = KeyspaceInfo.empty(keyspace.id(), keyspace.name());
    Member before = old != null ? old : new Member(keyspace, none, new TableRun[0]);
    KeyspaceInfo after = info != null ? info : none;

    updateFiles(keyspace, before.info, after);
    Member member = new Member(keyspace, after, runsAfter(before, after.tree()));
    members = members.with(id, info == null ? null : member);
    fullLevel0s += (member.hasFullLevel0 ? 1 : 0) - (before.hasFullLevel0 ? 1 : 0);
    keyspace.noteExpiry(after.tree().totals().earliestExpiry());
    if (old == null || info == null) {
      List<LiveKeyspace> alike = new ArrayList<>(withHashOf(keyspace.name()));
      if (!alike.remove(keyspace)) {
        alike.add(keyspace);
      }
      byNameHash = byNameHash.with(hashOf(keyspace.name()), alike.isEmpty() ? null : alike);
    }
  }

  /** Blob files come first, since tables refer to them. */
  private void updateFiles(LiveKeyspace keyspace, KeyspaceInfo before, KeyspaceInfo after) {
    after
        .blobs()
        .byNumber()
        .compareWith(
            before.blobs().byNumber(),
            (number, old, now) -> {
              if (now == null) {
                files = files.with(number, null);
              } else if (old == null) {
                add(new BlobFile(context, now.info(), keyspace.settings().readMode()));
              }
            });
    after
        .tree()
        .places()
        .compareWith(
            before.tree().places(),
            (number, old, now) -> {
              if (now == null) {
                files = files.with(number, null);
              } else if (old == null) {
                add(open(now.table(), keyspace));
              }
            });
  }

  private void add(LiveFile file) {
    if (files.contains(file.number())) {
      throw new CorruptionException(
          context.directory().manifest(), 0, "two files have the number " + file.number());
    }
    files = files.with(file.number(), file);
  }

  private TableRun[] runsAfter(Member before, Tree tree) {
    if (before.runs.length == 0) { // As at an open. The tables are in order already.
      return tree.runs().stream().map(run -> resolve(run.tables())).toArray(TableRun[]::new);
    }
    Map<List<Long>, TableRun> byPlace = new HashMap<>();
    int index = 0;
    for (int level = 0; level < Tree.MAX_LEVELS; level++) {
      for (Run run : before.info.tree().level(level)) {
        byPlace.put(List.of((long) level, run.id()), before.runs[index++]);
      }
    }
    for (RunChange change : tree.changesSince(before.info.tree())) {
      List<Long> place = List.of((long) change.level(), change.run());
      List<Table> added = change.added().stream().map(this::table).toList();
      byPlace.put(place, byPlace.getOrDefault(place, TableRun.EMPTY).with(change.removed(), added));
    }
    List<TableRun> runs = new ArrayList<>();
    for (int level = 0; level < Tree.MAX_LEVELS; level++) {
      for (Run run : tree.level(level)) {
        runs.add(requireNonNull(byPlace.get(List.of((long) level, run.id()))));
      }
    }
    return runs.toArray(new TableRun[0]);
  }

  private Table open(TableInfo info, LiveKeyspace keyspace) {
    BlobUses uses = info.properties().blobs();
    List<BlobFile> used =
        IntStream.range(0, uses.size())
            .mapToObj(i -> (BlobFile) requireNonNull(files.get(uses.file(i))))
            .toList();
    return new Table(context, info, keyspace.settings(), used);
  }

  private List<LiveKeyspace> withHashOf(String name) {
    return requireNonNullElse(byNameHash.get(hashOf(name)), List.of());
  }

  private static long hashOf(String name) {
    return Integer.toUnsignedLong(name.hashCode());
  }
}
