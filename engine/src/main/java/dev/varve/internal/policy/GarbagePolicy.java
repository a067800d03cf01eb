package dev.varve.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import dev.varve.internal.version.Totals;
import dev.varve.internal.version.Tree;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Finds compactions that are worth doing for the space they free, although no level is too large.
 * Each plan removes garbage or moves it a level down, so a series of such plans always ends.
 */
public final class GarbagePolicy {
  /** A rewrite is worth it if it frees this part of what it reads. */
  private static final double WORTHWHILE_SHARE = 0.25;

  /**
   * Level 0 is merged early if the entries that it overwrites are this share of the keyspace, and
   * at least {@link #LEAST_BUFFER_SHARE} of a write buffer.
   */
  private static final double OVERWRITTEN_SHARE = 1.0 / 3;

  private static final double LEAST_BUFFER_SHARE = 0.25;

  /** What only the table files can tell. */
  public interface Tables {
    Fragments rangeDeletes(TableInfo table);

    long estimateBytes(TableInfo table, KeyRange range);

    /** By the number of a table, about how many bytes its deletes and shorter values hide. */
    Map<Long, Double> hiddenBytes();
  }

  private record Place(int level, Run run, TableInfo table, List<Run> beneath) {

    List<TableInfo> overlapBeneath(KeyRange range) {
      return beneath.stream().flatMap(older -> older.overlapping(range).stream()).toList();
    }
  }

  private final Slices slices;
  private final Scope scope;
  private final Tree tree;
  private final long bufferBytes;
  private final Tables tables;
  private final long seenByAll;
  private final long time;

  /** Every reader sees all writes up to {@code seenByAll}, and reads at {@code time} or later. */
  public GarbagePolicy(TreeShape shape, Scope scope, Tables tables, long seenByAll, long time) {
    this.slices = new Slices(shape);
    this.scope = scope;
    this.tree = shape.tree();
    this.bufferBytes = shape.bufferBytes();
    this.tables = tables;
    this.seenByAll = seenByAll;
    this.time = time;
  }

  /**
   * The earliest sequence number at which a table in scope could lose its deletes and shadowed
   * entries, once all readers have passed it.
   */
  public long firstHeldSequence() {
    long[] first = {Long.MAX_VALUE};
    var _ =
        first(
            Ladder.LAST_LEVEL,
            totals -> totals.lastDeadSequence() > seenByAll,
            place -> {
              first[0] = Math.min(first[0], place.table().maxSequence());
              return Optional.empty();
            });
    return first[0];
  }

  /** Like {@link #firstHeldSequence}, for the tables that {@link #chooseHider} would choose. */
  public long firstHeldHider() {
    return hiders(Long.MAX_VALUE)
        .mapToLong(it -> it.table().maxSequence())
        .filter(it -> it > seenByAll)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /**
   * Finds tables that can be dropped unread: those wholly under a range delete, and those that have
   * wholly expired and overlap nothing older.
   */
  public Optional<Plan> chooseDrop(Predicate<Plan> canStart) {
    return first(
        Tree.QUARANTINE,
        _ -> true,
        place -> dropExpired(place).or(() -> dropCovered(place)).filter(canStart));
  }

  public Optional<Plan> chooseRewrite(Predicate<Plan> canStart) {
    return first(
        Ladder.LAST_LEVEL,
        _ -> true,
        place ->
            (place.table().properties().quarterExpiry() <= time
                    ? Optional.of(inPlace(place, Plan.Action.MERGE))
                    : rewriteDeletes(place))
                .filter(canStart));
  }

  /**
   * If deletes and shorter values hide a quarter of the keyspace, merges the table that hides the
   * most into the data beneath it.
   */
  public Optional<Plan> chooseHider(Predicate<Plan> canStart) {
    return hiders(seenByAll)
        .map(it -> pushDown(it.level(), it.table()))
        .filter(canStart)
        .findFirst();
  }

  /**
   * Merges level 0 before it is full if it mostly overwrites older data. Otherwise a small keyspace
   * could double in size while level 0 fills.
   *
   * @param overwriteShare how much of level 0 is assumed to replace older entries
   */
  public Optional<Plan> chooseEarlyMerge(double overwriteShare) {
    double replacedBytes = overwriteShare * tree.bytes(0);
    return replacedBytes >= LEAST_BUFFER_SHARE * bufferBytes
            && replacedBytes >= OVERWRITTEN_SHARE * tree.totals().bytes()
        ? Optional.of(slices.pushDown(0, KeyRange.ALL))
        : Optional.empty();
  }

  /**
   * The tables up to a sequence number that hide older data, those that hide the most first.
   * Returns none unless together they hide enough to be worth merging.
   */
  private Stream<Edit.AddTable> hiders(long sequence) {
    Map<Long, Double> hidden = tables.hiddenBytes();
    ToDoubleFunction<Edit.AddTable> bytes = it -> requireNonNull(hidden.get(it.table().number()));
    List<Edit.AddTable> places =
        hidden.keySet().stream()
            .sorted()
            .map(number -> requireNonNull(tree.places().get(number)))
            .filter(it -> it.table().maxSequence() <= sequence)
            .sorted(Comparator.comparingDouble(bytes).reversed())
            .toList();
    return places.stream().mapToDouble(bytes).sum()
            < WORTHWHILE_SHARE * tree.totalsAboveQuarantine().totalBytes()
        ? Stream.empty()
        : places.stream().filter(it -> bytes.applyAsDouble(it) > 0);
  }

  /**
   * Returns the first plan for a table in scope. Only tables that have deletes, shadowed entries or
   * enough expired rows are visited.
   */
  private Optional<Plan> first(
      int lastLevel, Predicate<Totals> filter, Function<Place, Optional<Plan>> planner) {
    Predicate<Totals> anywhere =
        filter.and(
            it -> it.quarterExpiry() <= time || it.lastDeadSequence() >= scope.fromSequence());
    Predicate<Totals> inRange = filter.and(it -> it.lastDeadSequence() >= 0);
    for (int level = 0; level <= lastLevel; level++) {
      for (Run run : tree.level(level)) {
        int depth = level;
        Function<TableInfo, Optional<Plan>> visitor =
            table -> planner.apply(new Place(depth, run, table, tree.runsBeneath(depth, run.id())));
        Optional<Plan> plan = run.tables().search(KeyRange.ALL, anywhere, visitor);
        if (plan.isEmpty() && level <= scope.deepestLevel()) {
          plan = run.tables().search(scope.range(), inRange, visitor);
        }
        if (plan.isPresent()) {
          return plan;
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Plan> dropExpired(Place place) {
    TableInfo table = place.table();
    boolean isVoid =
        table.properties().latestExpiry() <= time
            && table.properties().rangeDeletes() == 0
            && place.overlapBeneath(table.range()).isEmpty();
    return isVoid ? Optional.of(inPlace(place, Plan.Action.DROP)) : Optional.empty();
  }

  private Optional<Plan> dropCovered(Place place) {
    if (place.table().properties().rangeDeletes() == 0) {
      return Optional.empty();
    }
    for (int level = place.level(); level < Tree.MAX_LEVELS; level++) {
      for (Run older : tree.level(level)) {
        if (level > place.level() || older.id() < place.run().id()) {
          List<TableInfo> covered =
              older.overlapping(place.table().range()).stream()
                  .filter(table -> covers(place.run(), table.range()))
                  .toList();
          if (!covered.isEmpty()) {
            return Optional.of(Plan.inPlace(level, older.id(), covered, Plan.Action.DROP));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether deletes that every reader sees leave no gap in a range. */
  private boolean covers(Run run, KeyRange range) {
    for (Key from = range.start(); from.isBefore(range.limit()); ) {
      int index = run.firstEndingAfter(from);
      RangeDelete delete =
          index == run.tables().size()
              ? null
              : tables.rangeDeletes(run.tables().get(index)).covering(from, seenByAll);
      if (delete == null) {
        return false;
      }
      from = delete.range().limit();
    }
    return true;
  }

  private Optional<Plan> rewriteDeletes(Place place) {
    TableInfo table = place.table();
    TableProperties properties = table.properties();
    if (table.maxSequence() > seenByAll) {
      return Optional.empty();
    }
    List<TableInfo> older = place.overlapBeneath(table.range());
    if (!older.isEmpty() && isInQuarantine(older.getFirst())) {
      return Optional.empty(); // Its deletes must stay, and no merge can reach what they hide.
    }
    long olderBytes = older.stream().mapToLong(TableInfo::totalBytes).sum();
    double deadShare =
        properties.entries() == 0
            ? 1
            : Math.max(
                (double) (properties.deletes() + properties.shadowed()) / properties.entries(),
                (double) properties.shadowedBytes() / Math.max(1, properties.rowBytes()));
    if (older.isEmpty()) {
      // If a snapshot made compaction keep a range delete, it may hide any part of its own table.
      return deadShare >= WORTHWHILE_SHARE || properties.rangeDeletes() > 0
          ? Optional.of(inPlace(place, Plan.Action.MERGE))
          : Optional.empty();
    }
    long olderEntries = Run.entriesOf(older);
    double hiddenBytes =
        (double) olderBytes * properties.deletes() / Math.max(1, olderEntries)
            + coveredBytes(place);
    if (deadShare * table.totalBytes() + hiddenBytes
        < WORTHWHILE_SHARE * (table.totalBytes() + olderBytes)) {
      return Optional.empty();
    }
    return Optional.of(pushDown(place.level(), table));
  }

  private Plan pushDown(int level, TableInfo table) {
    return level == Ladder.LAST_LEVEL
        ? slices.squash(level, slices.slice(level, table.range()))
        : slices.pushDown(level, table.range());
  }

  private boolean isInQuarantine(TableInfo table) {
    return requireNonNull(tree.places().get(table.number())).level() == Tree.QUARANTINE;
  }

  private long coveredBytes(Place place) {
    return tables.rangeDeletes(place.table()).all().stream()
        .map(RangeDelete::range)
        .distinct()
        .mapToLong(range ->
            place.overlapBeneath(range).stream()
                .mapToLong(table -> tables.estimateBytes(table, range))
                .sum())
        .sum();
  }

  private static Plan inPlace(Place place, Plan.Action action) {
    return Plan.inPlace(place.level(), place.run().id(), List.of(place.table()), action);
  }
}
