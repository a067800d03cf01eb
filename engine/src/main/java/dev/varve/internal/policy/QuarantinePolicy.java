package dev.varve.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Moves damaged tables out of compaction's way, and brings sound ones back.
 *
 * <p>The quarantine is a level beneath the last. A damaged table moves there with all older tables
 * that it overlaps, so reads still meet newer versions first. No file is changed, and reads need no
 * special case. The levels above are compacted as before, and keep their deletes wherever the
 * quarantine lies beneath.
 *
 * <ol>
 *   <li>When a table is found damaged, its keyspace starts no other compaction until it is dealt
 *       with.
 *   <li>A repair copies its readable rows. If no reader would miss the rest, the copy replaces the
 *       table.
 *   <li>Otherwise the table is moved to the quarantine. The repair is tried again after each change
 *       of the keyspace, since newer writes may have replaced the lost rows.
 *   <li>A table in quarantine that is not known to be damaged, and has none there above it, is
 *       merged back into the last level. After an open, that merge finds any damage again.
 * </ol>
 */
public final class QuarantinePolicy {
  private final Tree tree;
  private final Set<Long> damaged;

  /** {@code damaged} has the numbers of the tree's damaged tables. */
  public QuarantinePolicy(Tree tree, Set<Long> damaged) {
    this.tree = tree;
    this.damaged = damaged;
  }

  public boolean isInQuarantine(long table) {
    return placeOf(table).level() == Tree.QUARANTINE;
  }

  /**
   * The earliest time at which a table in quarantine can be dropped, because it has wholly expired
   * and overlaps nothing older.
   */
  public long nextExpiry() {
    long next = Expiry.NEVER;
    for (Run run : tree.level(Tree.QUARANTINE)) {
      List<Run> older = tree.runsBeneath(Tree.QUARANTINE, run.id());
      for (TableInfo table : run.tables()) {
        if (table.properties().latestExpiry() < next
            && table.properties().rangeDeletes() == 0
            && older.stream().allMatch(it -> it.overlapping(table.range()).isEmpty())) {
          next = table.properties().latestExpiry();
        }
      }
    }
    return next;
  }

  /** Rewrites the sound rows of a table where it is, if nothing is lost by that. */
  public Plan repair(long table) {
    Edit.AddTable place = placeOf(table);
    return Plan.inPlace(place.level(), place.run(), List.of(place.table()), Plan.Action.REPAIR);
  }

  /**
   * The next step in moving a table into quarantine. The older tables that it overlaps must go
   * first, so this moves the oldest of those, or the table itself once none is left.
   */
  public Plan isolate(long table) {
    Edit.AddTable place = placeOf(table);
    int oldestLevel = place.level();
    Run oldest = new Run(place.run(), List.of(place.table()));
    KeyRange window = oldest.range();
    for (int level = place.level(); level < Tree.QUARANTINE; level++) {
      for (Run run : tree.level(level)) {
        List<TableInfo> tables = run.overlapping(window);
        if ((level > place.level() || run.id() < place.run()) && !tables.isEmpty()) {
          oldestLevel = level;
          oldest = new Run(run.id(), tables);
          window = window.span(oldest.range());
        }
      }
    }
    return new Plan(List.of(oldest), oldestLevel, Tree.QUARANTINE, Plan.ON_TOP, Plan.Action.MOVE);
  }

  /**
   * Merges back into the last level a table that is not known to be damaged, and has no table in
   * quarantine above it. It costs a search for each table in quarantine.
   */
  public Optional<Plan> chooseRelease(Predicate<Plan> canStart) {
    List<Run> runs = tree.level(Tree.QUARANTINE);
    for (int i = 0; i < runs.size(); i++) {
      for (TableInfo table : runs.get(i).tables()) {
        if (!damaged.contains(table.number())
            && runs.subList(0, i).stream()
                .allMatch(newer -> newer.overlapping(table.range()).isEmpty())) {
          Plan plan = release(new Run(runs.get(i).id(), List.of(table)));
          if (canStart.test(plan)) {
            return Optional.of(plan);
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Always a merge and never a move, since after an open only reading a table shows its damage. */
  private Plan release(Run table) {
    int last = Ladder.LAST_LEVEL;
    if (tree.level(last).isEmpty()) {
      return new Plan(List.of(table), last, last, Plan.ON_TOP, Plan.Action.MERGE);
    }
    Run oldest = tree.level(last).getLast();
    List<TableInfo> newer = oldest.overlapping(table.range());
    List<Run> inputs =
        newer.isEmpty() ? List.of(table) : List.of(new Run(oldest.id(), newer), table);
    return new Plan(inputs, last, last, oldest.id(), Plan.Action.MERGE);
  }

  private Edit.AddTable placeOf(long table) {
    return requireNonNull(tree.places().get(table));
  }
}
