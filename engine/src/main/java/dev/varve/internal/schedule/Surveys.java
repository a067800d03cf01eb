package dev.varve.internal.schedule;

import dev.varve.internal.policy.Evacuation;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Surveys each set of tables once, and carries evacuations over from one to the next. */
final class Surveys {
  private final StoreState state;
  private @Nullable LiveTables surveyed;
  private SortedMap<Integer, Survey> latest = new TreeMap<>();

  Surveys(StoreState state) {
    this.state = state;
  }

  /** By keyspace id. */
  synchronized SortedMap<Integer, Survey> of(LiveTables tables) {
    if (!tables.equals(surveyed)) {
      SortedMap<Integer, Survey> surveys = new TreeMap<>();
      for (LiveKeyspace keyspace : tables.keyspaces()) {
        Survey earlier = latest.get(keyspace.id());
        surveys.put(
            keyspace.id(),
            Survey.of(
                state, tables, keyspace, earlier == null ? Evacuation.NONE : earlier.evacuation()));
      }
      latest = surveys;
      surveyed = tables;
    }
    return latest;
  }
}
