package dev.varve.internal.schedule;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.Table;
import dev.varve.internal.tree.TableInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the policies which compactions are due, and remembers for how long there will be none. */
final class Planner {
  /** A plan for one keyspace. */
  record Choice(Survey survey, Plan plan, double urgency) {
    boolean conflictsWith(LiveKeyspace keyspace, Plan other) {
      return survey.keyspace().equals(keyspace) && plan.conflictsWith(other);
    }

    boolean conflictsWith(Choice other) {
      return conflictsWith(other.survey.keyspace(), other.plan);
    }
  }

  /** Nothing is due for these tables until readers pass a sequence number, or the time comes. */
  private record Lull(LiveTables tables, long untilSequence, long untilTime) {}

  private final StoreState state;
  private final Surveys surveys;
  private volatile @Nullable Lull lull;

  Planner(StoreState state, Surveys surveys) {
    this.state = state;
    this.surveys = surveys;
  }

  /** Whether nothing at all is known to be due. */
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

  /** What level 0 is due for in each keyspace, the most urgent first. */
  List<Choice> shallow(LiveTables tables) {
    return byUrgency(tables, survey -> new LayoutPolicy(survey.terrain()).chooseTop().stream());
  }

  /**
   * The first of all other compactions that can start. Drops cost nothing, so they come first; then
   * levels and blob files that are over their limits; then garbage in tables.
   */
  Optional<Choice> deep(LiveTables tables, Predicate<Choice> canStart) {
    // Calls take turns, so an earlier choice is a running job by now, or never will be.
    state.time().setUnclaimedDrop(false);
    Horizon horizon = state.snapshots().horizon();
    List<Supplier<List<Choice>>> questions =
        List.of(
            () -> garbage(tables, horizon, (policy, _) -> policy.chooseDrop()),
            () -> byUrgency(tables, Planner::overLimits),
            () -> garbage(tables, horizon, Planner::wasteful));
    boolean anyDue = false;
    for (Supplier<List<Choice>> question : questions) {
      List<Choice> due = question.get();
      Optional<Choice> choice = due.stream().filter(canStart).findFirst();
      if (choice.isPresent()) {
        return choice.filter(it -> isPermitted(it.plan(), horizon));
      }
      anyDue |= !due.isEmpty();
    }
    if (!anyDue && shallow(tables).isEmpty()) {
      lull = lullOf(tables, horizon);
      state.scheduler().signal();
    }
    return Optional.empty();
  }

  /** A drop reads no entry, so it asks here for all that it reclaims by expiry. */
  private boolean isPermitted(Plan plan, Horizon horizon) {
    OptionalLong latestExpiry = plan.latestExpiryBy(horizon.time());
    if (plan.action() != Plan.Action.DROP || latestExpiry.isEmpty()) {
      return true;
    }
    lull = null; // So that another call follows, whatever becomes of the drop.
    state.time().setUnclaimedDrop(true);
    return horizon.permitReclaiming(latestExpiry.getAsLong());
  }

  private static Stream<LayoutPolicy.Choice> overLimits(Survey survey) {
    // Blob files come after all levels, whose merges evacuate them on the way.
    Optional<Plan> evacuation = survey.evacuation().choose(survey.terrain().tree());
    return Stream.concat(
        new LayoutPolicy(survey.terrain()).chooseLower().stream(),
        evacuation.stream().map(plan -> new LayoutPolicy.Choice(plan, 0)));
  }

  private static Optional<Plan> wasteful(GarbagePolicy policy, LiveKeyspace keyspace) {
    return policy.chooseRewrite().or(() -> policy.chooseEarlyMerge(keyspace.overwriteShare()));
  }

  private List<Choice> byUrgency(
      LiveTables tables, Function<Survey, Stream<LayoutPolicy.Choice>> question) {
    return surveys.of(tables).values().stream()
        .flatMap(
            survey -> question.apply(survey).map(it -> new Choice(survey, it.plan(), it.urgency())))
        .sorted(Comparator.comparingDouble(Choice::urgency).reversed())
        .toList();
  }

  private List<Choice> garbage(
      LiveTables tables,
      Horizon horizon,
      BiFunction<GarbagePolicy, LiveKeyspace, Optional<Plan>> question) {
    return byUrgency(
        tables,
        survey ->
            question
                .apply(tables.garbagePolicy(survey.terrain(), horizon), survey.keyspace())
                .stream()
                .map(plan -> new LayoutPolicy.Choice(plan, 1)));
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
}
