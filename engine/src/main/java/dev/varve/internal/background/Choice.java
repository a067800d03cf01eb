package dev.varve.internal.background;

import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.version.Tree;
import org.jspecify.annotations.Nullable;

/**
 * A plan for one keyspace.
 *
 * @param request the requested compaction that the plan is a step of, if any
 * @param sweepAfter the progress of that request once the plan has been carried out
 */
record Choice(
    PlannerInput input, Plan plan, @Nullable Request request, @Nullable RangeSweep sweepAfter) {
  Choice(PlannerInput input, Plan plan) {
    this(input, plan, null, null);
  }

  int keyspace() {
    return input.keyspace().id();
  }

  /**
   * Whether it deals with a damaged table. All other work of the keyspace may be waiting for that.
   */
  boolean isQuarantine() {
    return plan.action() == Plan.Action.REPAIR || plan.outputLevel() == Tree.QUARANTINE;
  }

  boolean conflictsWith(Choice other) {
    return keyspace() == other.keyspace() && plan.conflictsWith(other.plan);
  }
}
