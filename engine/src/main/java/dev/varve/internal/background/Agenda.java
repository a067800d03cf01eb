package dev.varve.internal.background;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.version.RunChange;
import dev.varve.internal.version.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The compactions that one keyspace is due for, and where to search it for garbage. Immutable.
 *
 * @param level0 the plan that level 0 is due for, if any
 * @param due the levels that are over their limits, and the blob files if they have too much
 *     garbage
 * @param drops where there may be tables to drop; null if nowhere
 * @param rewrites where there may be tables worth rewriting; null if nowhere
 * @param untilSequence the first write that readers must pass before more garbage can go
 */
record Agenda(
    PlannerInput input,
    @Nullable Plan level0,
    List<Due> due,
    @Nullable Scope drops,
    @Nullable Scope rewrites,
    long untilSequence) {
  /**
   * A level that needs a compaction. The plan is made only when a job can start, since it depends
   * on the jobs that are running.
   *
   * @param urgency how far it is over its limit: 1 means just at it
   */
  record Due(int keyspace, int level, double urgency) {
    /** Stands for the level of the blob files. */
    static final int BLOBS = Tree.MAX_LEVELS;
  }

  /** Asks the policies again, for a keyspace whose files have changed. */
  static Agenda of(PlannerInput input, @Nullable Agenda earlier) {
    if (!input.isAutomatic()) {
      // Keep a scope for drops, since that search also finds damaged tables.
      return new Agenda(input, null, List.of(), Scope.ALL, null, Long.MAX_VALUE);
    }
    int id = input.keyspace().id();
    List<Due> due = new ArrayList<>();
    Optional<LayoutPolicy.Level0Plan> level0 = input.layout().chooseLevel0();
    level0.ifPresent(it -> due.add(new Due(id, 0, it.urgency())));
    input
        .layout()
        .lowerLevelsDue()
        .forEach((level, urgency) -> due.add(new Due(id, level, urgency)));
    if (!input.blobGc().files().isEmpty()) {
      // Least urgent, since merges of levels also empty blob files.
      due.add(new Due(id, Due.BLOBS, 0));
    }
    Plan plan = level0.map(LayoutPolicy.Level0Plan::plan).orElse(null);
    if (earlier == null) {
      return new Agenda(input, plan, due, Scope.ALL, Scope.ALL, Long.MAX_VALUE);
    }
    List<RunChange> changes = input.shape().tree().changesSince(earlier.input.shape().tree());
    return new Agenda(input, plan, due, earlier.drops, earlier.rewrites, earlier.untilSequence)
        .widened(scope -> changes.stream().reduce(scope, Scope::with, (one, _) -> one));
  }

  int keyspace() {
    return input.keyspace().id();
  }

  boolean isEmpty() {
    return due.isEmpty() && drops == null && rewrites == null;
  }

  /** When a table will have expired enough to be rewritten. */
  long untilTime() {
    return input.nextExpiry();
  }

  Agenda afterTime() {
    return widened(scope -> scope);
  }

  Agenda afterReaders() {
    return new Agenda(input, level0, due, drops, rewrites, Long.MAX_VALUE)
        .widened(scope -> scope.withWritesFrom(untilSequence));
  }

  /**
   * The agenda after a search found no drops. There may be some once readers pass {@code later}.
   */
  Agenda withNoDrops(long later) {
    return new Agenda(input, level0, due, null, rewrites, Math.min(untilSequence, later));
  }

  Agenda withNoRewrites(long later) {
    return new Agenda(input, level0, due, drops, null, Math.min(untilSequence, later));
  }

  private Agenda widened(UnaryOperator<Scope> wider) {
    return new Agenda(
        input,
        level0,
        due,
        wider.apply(requireNonNullElse(drops, Scope.EXPIRED)),
        wider.apply(requireNonNullElse(rewrites, Scope.EXPIRED)),
        untilSequence);
  }
}
