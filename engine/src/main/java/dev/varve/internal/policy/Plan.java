package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * A compaction of one keyspace. Its inputs include every table of the output run that they overlap.
 *
 * @param inputs whole runs or consecutive parts of runs, newest first
 * @param sourceLevel the level of the newest input; the last level for a release from quarantine
 * @param outputRun the run that takes the output, or {@link #ON_TOP}
 */
public record Plan(
    List<Run> inputs, int sourceLevel, int outputLevel, long outputRun, Action action) {
  /** What becomes of the inputs. */
  public enum Action {
    MERGE,
    /** The one input changes level without being rewritten. */
    MOVE,
    /** The inputs are removed unread. They need not be consecutive. */
    DROP,

    /** The one input is damaged. Its sound rows are copied, if no reader would miss the others. */
    REPAIR
  }

  /**
   * An output run that means: each table joins the oldest run that is newer than all it overlaps.
   * This fills the gaps that slices have left, so a level has only as many runs as overlap at a
   * key.
   */
  public static final long ON_TOP = 0;

  /** A plan for tables that stay in their run, if they stay at all. */
  static Plan inPlace(int level, long run, List<TableInfo> tables, Action action) {
    return new Plan(List.of(new Run(run, tables)), level, level, run, action);
  }

  public List<TableInfo> tables() {
    return inputs.stream().flatMap(run -> run.tables().stream()).toList();
  }

  /** The latest expiry among the input tables that have wholly expired by a time. */
  public OptionalLong latestExpiryBy(long time) {
    return tables().stream()
        .mapToLong(table -> table.properties().latestExpiry())
        .filter(expiry -> expiry <= time)
        .max();
  }

  public KeyRange range() {
    return Run.span(inputs);
  }

  /**
   * Whether two plans for one keyspace must not run together. They may if their key ranges are
   * disjoint. They also may if they share no table, start and end in different levels, and one ends
   * at or above the level where the other starts. Then neither plan's data can overtake the
   * other's, and each has its output level to itself.
   */
  public boolean conflictsWith(Plan other) {
    if (!range().overlaps(other.range())) {
      return false;
    }
    boolean apart =
        sourceLevel != other.sourceLevel
            && outputLevel != other.outputLevel
            && (outputLevel <= other.sourceLevel || other.outputLevel <= sourceLevel);
    return !apart
        || inputs.stream().anyMatch(mine -> other.inputs.stream().anyMatch(mine::sharesTableWith));
  }

  /**
   * The edit that replaces the inputs in {@code tree}. {@code newRun} is above the id of each run
   * that overlaps them.
   */
  public Edit toEdit(int keyspace, Tree tree, List<TableInfo> outputs, long newRun) {
    List<Edit.Change> changes = new ArrayList<>();
    tables().forEach(table -> changes.add(new Edit.RemoveTable(keyspace, table.number())));
    for (TableInfo table : outputs) {
      long run =
          outputRun == ON_TOP
              ? Run.oldestClearOf(tree.level(outputLevel), table.range(), newRun)
              : outputRun;
      changes.add(new Edit.AddTable(keyspace, outputLevel, run, table));
    }
    return new Edit(changes);
  }

  /** Whether an input is from the source level, and not from the output level. */
  public boolean isFromSource(Run input, Tree tree) {
    return tree.level(sourceLevel).stream().anyMatch(run -> run.id() == input.id());
  }

  /** The runs that hold older data than the output. */
  public List<Run> runsBeneath(Tree tree) {
    // An input that is leaving the quarantine lies beneath the output level, and must be left out.
    Run oldest = inputs.getLast();
    return tree.runsBeneath(outputLevel, outputRun == ON_TOP ? Long.MAX_VALUE : outputRun).stream()
        .map(run ->
            run.id() == oldest.id()
                ? new Run(run.id(), run.tables().with(oldest.tables(), List.of()))
                : run)
        .filter(run -> !run.tables().isEmpty())
        .toList();
  }
}
