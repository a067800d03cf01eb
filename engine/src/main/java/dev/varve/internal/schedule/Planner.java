package dev.varve.internal.schedule;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.LeveledPolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.Table;
import dev.varve.internal.tree.TableInfo;
import dev.varve.internal.tree.Tree;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks the policies for the next compaction, and remembers for how long there will be none. */
final class Planner {
  private static final int MAX_INPUT_RUNS = 13;

  record Choice(LiveKeyspace keyspace, Plan plan) {}

  /** Nothing is due for these tables until readers pass a sequence number, or the time comes. */
  private record Lull(LiveTables tables, long untilSequence, long untilTime) {}

  private final StoreState state;
  private volatile @Nullable Lull lull;

  Planner(StoreState state) {
    this.state = state;
  }

  LeveledPolicy policyFor(LiveKeyspace keyspace) {
    int maxInputs = Math.min(MAX_INPUT_RUNS, state.pool().capacity() / 8);
    return new LeveledPolicy(
        state.bufferBytes(), keyspace.settings().tuning().tableBytes(), maxInputs);
  }

  /** Whether {@link #choose} is known to have nothing. */
  boolean isSettled() {
    Lull known = lull;
    if (known == null || !known.tables().equals(state.views().current().tables())) {
      return false;
    }
    boolean awaitsNoReader = known.untilSequence() == Long.MAX_VALUE;
    if (awaitsNoReader && known.untilTime() == Expiry.NEVER) {
      return true;
    }
    Horizon horizon = state.snapshots().horizon();
    return (awaitsNoReader || horizon.endOf(Horizon.OLDEST_STRIPE) < known.untilSequence())
        && horizon.time() < known.untilTime();
  }

  /** Drops cost nothing, so they come first; then levels that are too large; then garbage. */
  Optional<Choice> choose(LiveTables tables) {
    Horizon horizon = state.snapshots().horizon();
    Optional<Choice> choice =
        chooseGarbage(tables, horizon, GarbagePolicy::chooseDrop)
            .or(() -> chooseBySize(tables))
            .or(() -> chooseGarbage(tables, horizon, GarbagePolicy::chooseRewrite));
    if (choice.isEmpty()) {
      lull = lullOf(tables, horizon);
      state.scheduler().signal();
    }
    return choice;
  }

  private Optional<Choice> chooseBySize(LiveTables tables) {
    Choice best = null;
    double urgency = 0;
    for (LiveKeyspace keyspace : tables.keyspaces()) {
      LeveledPolicy.Choice due = policyFor(keyspace).choose(treeOf(tables, keyspace)).orElse(null);
      if (due != null && due.urgency() > urgency) {
        best = new Choice(keyspace, due.plan());
        urgency = due.urgency();
      }
    }
    return Optional.ofNullable(best);
  }

  private Optional<Choice> chooseGarbage(
      LiveTables tables, Horizon horizon, Function<GarbagePolicy, Optional<Plan>> question) {
    GarbagePolicy.Tables files =
        new GarbagePolicy.Tables() {
          @Override
          public Fragments rangeDeletes(TableInfo table) {
            return tables.table(table).rangeDeletes();
          }

          @Override
          public long estimateBytes(TableInfo table, KeyRange range) {
            return tables.table(table).estimateBytes(range);
          }
        };
    for (LiveKeyspace keyspace : tables.keyspaces()) {
      GarbagePolicy policy =
          new GarbagePolicy(
              policyFor(keyspace),
              treeOf(tables, keyspace),
              files,
              horizon.endOf(Horizon.OLDEST_STRIPE),
              horizon.time());
      Optional<Plan> plan = question.apply(policy);
      if (plan.isPresent()) {
        return Optional.of(new Choice(keyspace, plan.get()));
      }
    }
    return Optional.empty();
  }

  private static Lull lullOf(LiveTables tables, Horizon horizon) {
    long untilSequence = Long.MAX_VALUE;
    long untilTime = Expiry.NEVER;
    for (Table table : tables.all()) {
      TableInfo info = table.info();
      if (GarbagePolicy.hasDeadWeight(info.contents())
          && info.maxSequence() > horizon.endOf(Horizon.OLDEST_STRIPE)) {
        untilSequence = Math.min(untilSequence, info.maxSequence());
      }
      untilTime = Math.min(untilTime, info.contents().quarterExpiry());
    }
    return new Lull(tables, untilSequence, untilTime);
  }

  static Tree treeOf(LiveTables tables, LiveKeyspace keyspace) {
    return tables.catalog().keyspace(keyspace.id()).tree();
  }
}
