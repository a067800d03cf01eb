package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.util.List;

/**
 * A compaction of one keyspace. Its inputs include every table of the output run that they overlap.
 *
 * @param inputs whole runs or consecutive parts of runs, newest first
 * @param outputRun the run that takes the output, or {@link #NEW_RUN}
 */
public record Plan(List<Run> inputs, int outputLevel, long outputRun, Action action) {
  /** What becomes of the inputs. */
  public enum Action {
    MERGE,
    /** The one input changes level without being rewritten. */
    MOVE,
    /** The inputs are removed unread. They need not be consecutive. */
    DROP
  }

  public static final long NEW_RUN = 0;

  public List<TableInfo> tables() {
    return inputs.stream().flatMap(run -> run.tables().stream()).toList();
  }

  public KeyRange range() {
    return inputs.stream().map(Run::range).reduce(KeyRange::span).orElseThrow();
  }
}
