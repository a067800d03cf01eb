package dev.varve.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.Damage;
import dev.varve.internal.work.StoreScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says which compaction comes next, and remembers for how long there will be none. It asks the
 * policies only about keyspaces that have changed. Apart from {@link #hasNothingDue}, calls take
 * turns.
 */
final class Planner {
  /** Nothing is due for these files until readers pass a sequence number, or the time comes. */
  private record NothingDue(
      LiveTables tables, NumberMap<Damage> damage, long untilSequence, long untilTime) {}

  private final Views views;
  private final Snapshots snapshots;
  private final StoreTime time;
  private final StoreScheduler scheduler;
  private final Surveys surveys;
  private final Function<LiveKeyspace, List<Plan>> underWay;
  private Agendas agendas = new Agendas();
  private volatile @Nullable NothingDue nothingDue;

  Planner(
      Views views,
      Snapshots snapshots,
      StoreTime time,
      StoreScheduler scheduler,
      Surveys surveys,
      Function<LiveKeyspace, List<Plan>> underWay) {
    this.views = views;
    this.snapshots = snapshots;
    this.time = time;
    this.scheduler = scheduler;
    this.surveys = surveys;
    this.underWay = underWay;
  }

  /** Whether it is known that nothing at all is due. */
  @SuppressWarnings("ReferenceEquality")
  boolean hasNothingDue() {
    NothingDue known = nothingDue;
    if (known == null
        || known.tables() != views.current().tables()
        || known.damage() != surveys.damage()) {
      return false;
    }
    boolean awaitsNoReader = known.untilSequence() == Long.MAX_VALUE;
    if (awaitsNoReader && known.untilTime() == Expiry.NEVER) {
      return true;
    }
    Horizon horizon = snapshots.horizon();
    return (awaitsNoReader || horizon.seenByAll() < known.untilSequence())
        && horizon.time() < known.untilTime();
  }

  /** The most urgent merge of a level 0 that can start. */
  Optional<Choice> shallow(LiveTables tables, Predicate<Choice> canStart) {
    return first(agendasOf(tables).top, canStart);
  }

  /** Whether a choice would take tables that the level 0 of its keyspace is waiting for. */
  boolean delaysShallow(Choice choice) {
    Plan top = agendas.of(choice.keyspace()).top();
    return top != null && choice.plan().conflictsWith(top);
  }

  /**
   * The first of all other compactions that can start. Damage and drops come first, since they cost
   * little; then levels and blob files that are over their limits; then garbage in tables.
   */
  Optional<Choice> deep(LiveTables tables, Predicate<Choice> canStart) {
    // Calls take turns, so an earlier choice is a running job by now, or never will be.
    time.setUnclaimedDrop(false);
    Horizon horizon = snapshots.horizon();
    NumberMap<Damage> damage = surveys.damage();
    Agendas all = agendasOf(tables);
    all.advanceTo(horizon);
    Optional<Choice> choice =
        search(tables, horizon, /* forDrops= */ true, canStart)
            .or(() -> first(all.lower, canStart))
            .or(() -> search(tables, horizon, /* forDrops= */ false, canStart));
    if (choice.isEmpty() && all.hasNothingDue()) {
      nothingDue = new NothingDue(tables, damage, all.untilSequence(), all.untilTime());
      scheduler.signal();
    }
    return choice.filter(it -> isPermitted(it.plan(), horizon));
  }

  /**
   * The next step of a request; empty if it is done. One for the last level takes in the
   * quarantine.
   */
  Optional<Choice> nextStep(LiveTables tables, Request request) {
    if (tables.keyspace(request.keyspace.id()) == null) {
      return Optional.empty();
    }
    Survey survey = agendasOf(tables).of(request.keyspace.id()).survey();
    RangeSweep sweep = request.sweep;
    Optional<Choice> step =
        sweep.next(survey.terrain()).map(it -> new Choice(survey, it.plan(), request, it.after()));
    if (step.isPresent() || sweep.deepestLevel() < Ladder.LAST_LEVEL || !survey.hasQuarantine()) {
      return step;
    }
    return survey
        .planForDamage(snapshots.horizon().seenByAll())
        .or(() -> survey.quarantine().chooseRelease(plan -> plan.range().overlaps(sweep.range())))
        .map(plan -> new Choice(survey, plan, request, sweep.ended()));
  }

  private Agendas agendasOf(LiveTables tables) {
    agendas = agendas.following(surveys.of(tables));
    return agendas;
  }

  /**
   * It passes over those that cannot start, of which each has a job under way or has just failed.
   */
  private Optional<Choice> first(Iterable<Agenda.Due> levels, Predicate<Choice> canStart) {
    for (Agenda.Due due : levels) {
      Agenda agenda = agendas.of(due.keyspace());
      Survey survey = agenda.survey();
      Predicate<Plan> isFree = plan -> canStart.test(new Choice(survey, plan));
      Optional<Plan> plan =
          switch (due.level()) {
            case 0 -> Optional.ofNullable(agenda.top()).filter(isFree);
            case Agenda.Due.BLOBS -> survey.evacuation().choose(survey.terrain().tree(), isFree);
            default ->
                survey.layout().chooseLower(due.level(), underWay.apply(survey.keyspace()), isFree);
          };
      if (plan.isPresent()) {
        return Optional.of(new Choice(survey, plan.get()));
      }
    }
    return Optional.empty();
  }

  /** A keyspace is searched until nothing is found in it, and then not until its scope grows. */
  private Optional<Choice> search(
      LiveTables tables, Horizon horizon, boolean forDrops, Predicate<Choice> canStart) {
    NavigableSet<Integer> ids = forDrops ? agendas.withDrops : agendas.withRewrites;
    for (Integer id = ids.higher(-1); id != null; id = ids.higher(id)) {
      Agenda agenda = agendas.of(id);
      Survey survey = agenda.survey();
      List<Plan> found = new ArrayList<>();
      Predicate<Plan> isFree = plan -> found.add(plan) && canStart.test(new Choice(survey, plan));
      GarbagePolicy policy =
          tables.garbagePolicy(
              survey.keyspace(),
              survey.terrain(),
              horizon,
              requireNonNull(forDrops ? agenda.drops() : agenda.rewrites()));
      Optional<Plan> plan =
          forDrops
              ? policy
                  .chooseDrop(isFree)
                  .or(() -> survey.planForDamage(horizon.seenByAll()).filter(isFree))
              : policy
                  .chooseRewrite(isFree)
                  .or(() ->
                      policy.chooseEarlyMerge(survey.keyspace().overwriteShare()).filter(isFree))
                  .or(() -> policy.chooseHider(isFree))
                  .or(() -> survey.quarantine().chooseRelease(isFree));
      if (plan.isPresent()) {
        return Optional.of(new Choice(survey, plan.get()));
      }
      if (found.isEmpty()) {
        long later = policy.firstHeldSequence();
        agendas.replace(
            forDrops
                ? agenda.withNoDrops(Math.min(later, survey.damageUntilSequence()))
                : agenda.withNoRewrites(Math.min(later, policy.firstHeldHider())));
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
    nothingDue = null; // So that another call follows, whatever becomes of the drop.
    time.setUnclaimedDrop(true);
    return horizon.permitReclaiming(latestExpiry.getAsLong());
  }
}
