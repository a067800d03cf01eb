package dev.varve.internal.version;

import dev.varve.internal.entry.NumberMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The tables of one keyspace, as levels from the top, each a list of runs from the newest. A read
 * searches them in that order, and so meets the versions of a key from newest to oldest. The tree
 * does not record the policy that shaped it.
 *
 * @param places where each table is, by its number
 */
public record Tree(List<List<Run>> levels, NumberMap<Edit.AddTable> places) {
  /**
   * The level beneath the last. It holds damaged tables, and the older tables that they overlap.
   */
  public static final int QUARANTINE = 16;

  public static final int MAX_LEVELS = QUARANTINE + 1;
  public static final Tree EMPTY =
      new Tree(Collections.nCopies(MAX_LEVELS, List.of()), NumberMap.empty());

  public List<Run> level(int level) {
    return levels.get(level);
  }

  public long bytes(int level) {
    long bytes = 0;
    for (Run run : level(level)) {
      bytes += run.bytes();
    }
    return bytes;
  }

  /** Costs a step for each run. */
  public Totals totals() {
    return totalsAbove(MAX_LEVELS);
  }

  public Totals totalsAboveQuarantine() {
    return totalsAbove(QUARANTINE);
  }

  /** All runs, in search order. */
  public List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    levels.forEach(runs::addAll);
    return runs;
  }

  /** Walks every table. Code that runs after each edit must not call it. */
  public Stream<TableInfo> tables() {
    return runs().stream().flatMap(run -> run.tables().stream());
  }

  /** The runs that are searched after the given one, which need not exist yet. */
  public List<Run> runsBeneath(int level, long runId) {
    return Stream.concat(
            level(level).stream().filter(run -> run.id() < runId),
            levels.stream().skip(level + 1L).flatMap(List::stream))
        .toList();
  }

  /** What has happened to each run since an earlier tree, at a cost in proportion to that. */
  public List<RunChange> changesSince(Tree earlier) {
    return changes(earlier.places, places);
  }

  /** Removes tables, then adds some. All that does not change is shared with this tree. */
  Tree with(Set<Long> removed, List<Edit.AddTable> added) {
    NumberMap<Edit.AddTable> next = places;
    for (long number : removed) {
      if (!next.contains(number)) {
        throw new IllegalArgumentException("the removed table " + number + " does not exist");
      }
      next = next.with(number, null);
    }
    for (Edit.AddTable add : added) {
      if (next.contains(add.table().number())) {
        throw new IllegalArgumentException("table " + add.table().number() + " is added twice");
      }
      next = next.with(add.table().number(), add);
    }
    List<List<Run>> changed = new ArrayList<>(levels);
    for (RunChange change : changes(places, next)) {
      changed.set(change.level(), apply(changed.get(change.level()), change));
    }
    return new Tree(List.copyOf(changed), next);
  }

  private Totals totalsAbove(int level) {
    Totals totals = Totals.NONE;
    for (List<Run> runs : levels.subList(0, level)) {
      for (Run run : runs) {
        totals = totals.plus(run.tables().totals());
      }
    }
    return totals;
  }

  private static List<RunChange> changes(
      NumberMap<Edit.AddTable> before, NumberMap<Edit.AddTable> after) {
    Map<List<Long>, RunChange> byRun = new LinkedHashMap<>();
    Function<Edit.AddTable, RunChange> changeAt =
        place ->
            byRun.computeIfAbsent(
                List.of((long) place.level(), place.run()),
                _ ->
                    new RunChange(
                        place.level(), place.run(), new ArrayList<>(), new ArrayList<>()));
    after.compareWith(
        before,
        (_, old, now) -> {
          if (old != null) {
            changeAt.apply(old).removed().add(old.table());
          }
          if (now != null) {
            changeAt.apply(now).added().add(now.table());
          }
        });
    return List.copyOf(byRun.values());
  }

  private static List<Run> apply(List<Run> level, RunChange change) {
    List<Run> runs = new ArrayList<>(level);
    int at = 0;
    while (at < runs.size() && runs.get(at).id() > change.run()) {
      at++;
    }
    boolean exists = at < runs.size() && runs.get(at).id() == change.run();
    TableList<TableInfo> old = exists ? runs.remove(at).tables() : TableList.of(List.of());
    TableList<TableInfo> tables = old.with(change.removed(), change.added());
    if (!tables.isEmpty()) {
      runs.add(at, new Run(change.run(), tables));
    }
    return List.copyOf(runs);
  }
}
