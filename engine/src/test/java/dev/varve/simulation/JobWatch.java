package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.background.BacklogMeter;
import dev.varve.internal.background.RunningJobs;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.compaction.JobFacts;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.store.Engine;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks at the compactions of one open store between their steps, for clashes and rare events. */
final class JobWatch {
  private final Engine engine;
  private final Set<Event> reached;

  /** Null if the store is read-only. */
  private final BacklogMeter meter;

  /** The jobs that were under way at the last look, each with its tree as it then was. */
  private Map<Compaction, Tree> seen = Map.of();

  JobWatch(Engine engine, Set<Event> reached) {
    this.engine = engine;
    this.reached = reached;
    meter = engine.logManager() == null ? null : engine.writeSide().backlog();
  }

  void look() {
    Map<Compaction, Tree> running = new HashMap<>();
    for (Compaction job : meter == null ? List.<Compaction>of() : RunningJobs.of(meter)) {
      running.keySet().forEach(other -> checkApart(job, other));
      running.put(job, treeOf(job));
      Plan plan = job.plan();
      note(plan.sourceLevel() == plan.outputLevel() && plan.inputs().size() > 1, Event.SQUASH);
      note(job.hasUntakenParts(), Event.JOB_SPLIT);
      note(JobFacts.isAbandoned(job), Event.PART_OUTLIVED_FAILED_PART);
      note(JobFacts.evacuates(job), Event.EVACUATION);
    }
    note(
        running.keySet().stream().map(Compaction::keyspace).distinct().count() < running.size(),
        Event.TWO_JOBS_IN_ONE_KEYSPACE);
    seen.forEach((job, before) -> {
      if (!running.containsKey(job)) {
        note(hasFilledGap(job.plan(), before, treeOf(job)), Event.GAP_IN_RUN_FILLED);
      }
    });
    seen = running;
  }

  /** Data that overtakes other data seldom has the same keys, so rows alone would not show it. */
  private void checkApart(Compaction one, Compaction other) {
    if (!one.keyspace().equals(other.keyspace())) {
      return;
    }
    if (!one.plan().range().overlaps(other.plan().range())) {
      note(one.plan().sourceLevel() == other.plan().sourceLevel(), Event.TWO_JOBS_IN_ONE_LEVEL);
    } else {
      boolean isUpper = one.plan().outputLevel() < other.plan().outputLevel();
      Plan upper = (isUpper ? one : other).plan();
      Plan lower = (isUpper ? other : one).plan();
      assertThat(upper.outputLevel())
          .as("the output level of the upper of two jobs that share keys")
          .isLessThan(lower.outputLevel())
          .isLessThanOrEqualTo(lower.sourceLevel());
    }
  }

  /** Whether output that was free to start a run of its own has joined one that was there. */
  private static boolean hasFilledGap(Plan plan, Tree before, Tree after) {
    int level = plan.outputLevel();
    return plan.outputRun() == Plan.ON_TOP
        && level != Ladder.LAST_LEVEL
        && before.level(level).stream()
            .anyMatch(old ->
                after.level(level).stream()
                    .anyMatch(run -> run.id() == old.id() && run.bytes() > old.bytes()));
  }

  private Tree treeOf(Compaction job) {
    KeyspaceInfo keyspace = engine.views.current().version().keyspaces().get(job.keyspace().id());
    return keyspace == null ? Tree.EMPTY : keyspace.tree();
  }

  private void note(boolean happened, Event event) {
    if (happened) {
      reached.add(event);
    }
  }
}
