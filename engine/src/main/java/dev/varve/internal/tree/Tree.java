package dev.varve.internal.tree;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tables of one keyspace: levels from the top, each a list of runs from the newest. For any
 * key, that order is the order of age. The shape says nothing of the policy that made it.
 */
public record Tree(List<List<Run>> levels) {
  public static final int MAX_LEVELS = 16;
  public static final Tree EMPTY = new Tree(Collections.nCopies(MAX_LEVELS, List.of()));

  public List<Run> level(int level) {
    return levels.get(level);
  }

  public long bytes(int level) {
    return level(level).stream().mapToLong(Run::bytes).sum();
  }

  /** All runs, in search order. */
  public List<Run> runs() {
    return levels.stream().flatMap(List::stream).toList();
  }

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

  /** Removes tables, then adds some. Runs that do not change are shared with this tree. */
  Tree with(Set<Long> removed, List<Edit.AddTable> added) {
    if (tables().filter(table -> removed.contains(table.number())).count() != removed.size()) {
      throw new IllegalArgumentException("not all of the removed tables " + removed + " exist");
    }
    List<List<Run>> changed = new ArrayList<>();
    for (int level = 0; level < MAX_LEVELS; level++) {
      int depth = level;
      changed.add(
          change(
              level(level), removed, added.stream().filter(add -> add.level() == depth).toList()));
    }
    return new Tree(List.copyOf(changed));
  }

  private static List<Run> change(List<Run> runs, Set<Long> removed, List<Edit.AddTable> added) {
    if (runs.isEmpty() && added.isEmpty()) {
      return runs;
    }
    Map<Long, List<TableInfo>> additions = new HashMap<>();
    added.forEach(
        add -> additions.computeIfAbsent(add.run(), _ -> new ArrayList<>()).add(add.table()));
    List<Run> result = new ArrayList<>();
    for (Run run : runs) {
      List<TableInfo> kept =
          run.tables().stream().filter(table -> !removed.contains(table.number())).toList();
      if (kept.size() == run.tables().size() && !additions.containsKey(run.id())) {
        result.add(run);
      } else if (!kept.isEmpty()) {
        additions.computeIfAbsent(run.id(), _ -> new ArrayList<>()).addAll(kept);
      }
    }
    additions.forEach((id, tables) -> {
      tables.sort(Comparator.comparing(table -> table.range().start()));
      result.add(new Run(id, tables));
    });
    result.sort(Comparator.comparingLong(Run::id).reversed());
    return List.copyOf(result);
  }
}
