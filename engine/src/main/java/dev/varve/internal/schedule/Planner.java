package dev.varve.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says which compaction comes next, and remembers for how long there will be none. It asks the
 * policies only about keyspaces that have changed. Apart from {@link #isSettled}, calls take turns.
 */
final class Planner {
  /** Nothing is due for these tables until readers pass a sequence number, or the time comes. */
  private record Lull(LiveTables tables, long untilSequence, long untilTime) {}

  /** One of the two searches for garbage. */
  private record Search(
      NavigableSet<Integer> keyspaces,
      Function<Agenda, @Nullable Scope> scope,
      BiFunction<GarbagePolicy, LiveKeyspace, Optional<Plan>> question,
      BiFunction<Agenda, Long, Agenda> withNothingFound) {}

  private final StoreState state;
  private final Surveys surveys;
  private Agendas agendas = new Agendas();
  private volatile @Nullable Lull lull;

  Planner(StoreState state, Surveys surveys) {
    this.state = state;
    this.surveys = surveys;
  }

  /** Whether nothing at all is known to be due. */
  @SuppressWarnings("ReferenceEquality")
  boolean isSettled() {
    Lull known = lull;
    if (known == null || known.tables() != state.views().current().tables()) {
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

  /** The most urgent merge of a level 0 that can start. */
  Optional<Choice> shallow(LiveTables tables, Predicate<Choice> canStart) {
    return first(agendasOf(tables).top, canStart);
  }

  /** Whether a choice would take tables that the level 0 of its keyspace is waiting for. */
  boolean delaysShallow(LiveTables tables, Choice choice) {
    Choice top = agendasOf(tables).of(choice.keyspace()).top();
    return top != null && choice.conflictsWith(top);
  }

  /**
   * The first of all other compactions that can start. Drops cost nothing, so they come first; then
   * levels and blob files that are over their limits; then garbage in tables.
   */
  Optional<Choice> deep(LiveTables tables, Predicate<Choice> canStart) {
    // Calls take turns, so an earlier choice is a running job by now, or never will be.
    state.time().setUnclaimedDrop(false);
    Horizon horizon = state.snapshots().horizon();
    Agendas all = agendasOf(tables);
    all.advanceTo(horizon);
    Search drops =
        new Search(
            all.withDrops, Agenda::drops, (policy, _) -> policy.chooseDrop(), Agenda::withNoDrops);
    Search rewrites =
        new Search(all.withRewrites, Agenda::rewrites, Planner::wasteful, Agenda::withNoRewrites);
    Optional<Choice> choice =
        garbage(tables, horizon, drops, canStart)
            .or(() -> first(all.lower, canStart))
            .or(() -> garbage(tables, horizon, rewrites, canStart));
    if (choice.isEmpty() && all.hasNothingDue()) {
      lull = new Lull(tables, all.untilSequence(), all.untilTime());
      state.scheduler().signal();
    }
    return choice.filter(it -> isPermitted(it.plan(), horizon));
  }

  private Agendas agendasOf(LiveTables tables) {
    agendas = agendas.following(surveys.of(tables));
    return agendas;
  }

  /** A keyspace is searched until nothing is found in it, and then not until its scope grows. */
  private Optional<Choice> garbage(
      LiveTables tables, Horizon horizon, Search search, Predicate<Choice> canStart) {
    NavigableSet<Integer> ids = search.keyspaces();
    for (Integer id = ids.higher(-1); id != null; id = ids.higher(id)) {
      Agenda agenda = agendas.of(id);
      Survey survey = agenda.survey();
      Scope scope = requireNonNull(search.scope().apply(agenda));
      GarbagePolicy policy = tables.garbagePolicy(survey.terrain(), horizon, scope);
      Optional<Choice> choice =
          search
              .question()
              .apply(policy, survey.keyspace())
              .map(plan -> new Choice(survey, plan, 1));
      if (choice.isEmpty()) {
        agendas.replace(search.withNothingFound().apply(agenda, policy.firstUnsettledSequence()));
      } else if (canStart.test(choice.get())) {
        return choice;
      }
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

  private static Optional<Choice> first(Iterable<Choice> choices, Predicate<Choice> canStart) {
    for (Choice choice : choices) {
      if (canStart.test(choice)) {
        return Optional.of(choice);
      }
    }
    return Optional.empty();
  }

  private static Optional<Plan> wasteful(GarbagePolicy policy, LiveKeyspace keyspace) {
    return policy.chooseRewrite().or(() -> policy.chooseEarlyMerge(keyspace.overwriteShare()));
  }
}
