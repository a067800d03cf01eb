package dev.varve.internal.schedule;

import dev.varve.internal.policy.Plan;
import dev.varve.internal.state.LiveKeyspace;

/**
 * A plan for one keyspace.
 *
 * @param urgency how far its level is over its limit: 1 means just at it
 */
record Choice(Survey survey, Plan plan, double urgency) {
  int keyspace() {
    return survey.keyspace().id();
  }

  boolean conflictsWith(LiveKeyspace keyspace, Plan other) {
    return survey.keyspace().equals(keyspace) && plan.conflictsWith(other);
  }

  boolean conflictsWith(Choice other) {
    return conflictsWith(other.survey.keyspace(), other.plan);
  }
}
