package dev.varve.internal.schedule;

import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.Evacuation;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;

/** Surveys a keyspace once for each version of its files, and carries its evacuation over. */
final class Surveys {
  private final StoreState state;
  private NumberMap<LiveTables.Member> surveyed = NumberMap.empty();
  private NumberMap<Survey> latest = NumberMap.empty();

  Surveys(StoreState state) {
    this.state = state;
  }

  /**
   * By keyspace id. It costs in proportion to the keyspaces that have changed since the last call.
   */
  synchronized NumberMap<Survey> of(LiveTables tables) {
    NumberMap<LiveTables.Member> members = tables.members();
    members.compareWith(
        surveyed,
        (id, _, member) -> {
          Survey earlier = latest.get(id);
          Evacuation evacuation = earlier == null ? Evacuation.NONE : earlier.evacuation();
          Survey survey =
              member == null ? null : Survey.of(state, tables, member.keyspace(), evacuation);
          NumberMap<Survey> nextLatest = latest.with(id, survey);
          // The two change together, whatever an Error interrupts.
          surveyed = surveyed.with(id, member);
          latest = nextLatest;
        });
    surveyed = members;
    return latest;
  }
}
