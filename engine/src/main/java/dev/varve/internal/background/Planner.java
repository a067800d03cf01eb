package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.policy.SeekPolicy;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.SeekCosts;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.Damage;
import dev.varve.internal.version.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next compaction, and remembers for how long there will be none. It asks the policies
 * only about keyspaces that have changed. Apart from {@link #hasNothingDue}, only one thread at a
 * time calls it.
 *
 * <p>The merge of a full level 0 has its own lane. For the deep lane it takes the first of these
 * that can start:
 *
 * <ol>
 *   <li>Drop tables that are wholly deleted or expired ({@code GarbagePolicy}).
 *   <li>Repair a damaged table, or move it into quarantine ({@code QuarantinePolicy}).
 *   <li>Relieve the level that is furthest over its limit ({@code LayoutPolicy}).
 *   <li>Rewrite a table that refers to a blob file being emptied ({@code BlobGarbageCollection}).
 *   <li>Rewrite a table if that frees about a quarter of the bytes read ({@code GarbagePolicy}).
 *   <li>Merge level 0 early if it overwrites a third of the keyspace ({@code GarbagePolicy}).
 *   <li>Merge down the table whose deletes and shorter values hide the most ({@code
 *       GarbagePolicy}).
 *   <li>Bring a sound table back from quarantine ({@code QuarantinePolicy}).
 *   <li>In the adaptive layout, merge down a table that slows many seeks ({@code SeekPolicy}).
 * </ol>
 */
final class Planner {
  /** Nothing is due for these files until readers pass a sequence number, or the time comes. */
  private record NothingDue(
      LiveVersion tables, NumberMap<Damage> damage, long untilSequence, long untilTime) {}

  private final Views views;
  private final Snapshots snapshots;
  private final StoreTime time;
  private final StoreScheduler scheduler;
  private final JobStatus status;
  private final SeekCosts seekCosts;
  private final PlannerInputCache plannerInputs;
  private final Function<LiveKeyspace, List<Plan>> underWay;
  private Agendas agendas = new Agendas();
  private volatile @Nullable NothingDue nothingDue;
  private volatile boolean hasPlanned;

  Planner(
      Views views,
      Snapshots snapshots,
      StoreTime time,
      StoreScheduler scheduler,
      JobStatus status,
      SeekCosts seekCosts,
      PlannerInputCache plannerInputs,
      Function<LiveKeyspace, List<Plan>> underWay) {
    this.views = views;
    this.snapshots = snapshots;
    this.time = time;
    this.scheduler = scheduler;
    this.status = status;
    this.seekCosts = seekCosts;
    this.plannerInputs = plannerInputs;
    this.underWay = underWay;
  }

  /** Whether it is known that nothing at all is due. */
  @SuppressWarnings("ReferenceEquality")
  boolean hasNothingDue() {
    // Planning links much code, which a new store would do while its application is starting up.
    if (!hasPlanned && !views.current().tables().hasFiles()) {
      return true;
    }
    NothingDue known = nothingDue;
    if (known == null
        || seekCosts.hasSuspects()
        || known.tables() != views.current().tables()
        || known.damage() != plannerInputs.damage()) {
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

  /** The same for one keyspace, which may have been dropped. */
  boolean hasNothingDue(LiveVersion tables, int keyspace) {
    return tables.keyspace(keyspace) == null || agendasOf(tables).of(keyspace).isEmpty();
  }

  /** The most urgent merge of a level 0 that can start. */
  Optional<Choice> level0(LiveVersion tables, Predicate<Choice> canStart) {
    return first(agendasOf(tables).level0, canStart);
  }

  /** Whether a choice would take tables that the level 0 of its keyspace is waiting for. */
  boolean delaysLevel0(Choice choice) {
    Plan level0 = agendas.of(choice.keyspace()).level0();
    return level0 != null && choice.plan().conflictsWith(level0);
  }

  /**
   * The next compaction for the deep lane. Drops and damage come first because they cost little.
   */
  Optional<Choice> deep(LiveVersion tables, Predicate<Choice> canStart) {
    // Calls are serialized, so a drop that was chosen earlier is by now running or abandoned.
    time.setUnclaimedDrop(false);
    Horizon horizon = snapshots.horizon();
    NumberMap<Damage> damage = plannerInputs.damage();
    Agendas all = agendasOf(tables);
    all.advanceTo(horizon);
    Optional<Choice> choice =
        search(tables, horizon, /* isUrgent= */ true, canStart)
            .or(() -> first(all.lower, canStart))
            .or(() -> search(tables, horizon, /* isUrgent= */ false, canStart))
            .or(() -> forSeeks(tables, canStart));
    if (choice.isEmpty() && all.hasNothingDue()) {
      status.forget(keyspace -> keyspace != JobStatus.WHOLE_STORE);
      boolean isNews = !hasNothingDue();
      nothingDue = new NothingDue(tables, damage, all.untilSequence(), all.untilTime());
      if (isNews) {
        scheduler.signal();
      }
    }
    return choice.filter(it -> isPermitted(it.plan(), horizon));
  }

  /**
   * The next step of a request, or empty if it is done. A request that goes down to the last level
   * ends by repairing or releasing the tables in quarantine.
   */
  Optional<Choice> nextStep(LiveVersion tables, Request request) {
    if (tables.keyspace(request.keyspace.id()) == null) {
      return Optional.empty();
    }
    PlannerInput input = agendasOf(tables).of(request.keyspace.id()).input();
    RangeSweep sweep = request.sweep;
    Optional<Choice> step =
        sweep.next(input.shape()).map(it -> new Choice(input, it.plan(), request, it.after()));
    if (step.isPresent() || sweep.deepestLevel() < Ladder.LAST_LEVEL || !input.hasQuarantine()) {
      return step;
    }
    return input
        .planForDamage(snapshots.horizon().seenByAll())
        .or(() -> input.quarantine().chooseRelease(plan -> plan.range().overlaps(sweep.range())))
        .map(plan -> new Choice(input, plan, request, sweep.ended()));
  }

  private Agendas agendasOf(LiveVersion tables) {
    hasPlanned = true;
    agendas = agendas.following(plannerInputs.of(tables));
    return agendas;
  }

  /**
   * The first plan that can start for one of these levels. Those that it skips have a running job
   * or a recent failure, so there are few.
   */
  private Optional<Choice> first(Iterable<Agenda.Due> levels, Predicate<Choice> canStart) {
    for (Agenda.Due due : levels) {
      Agenda agenda = agendas.of(due.keyspace());
      PlannerInput input = agenda.input();
      Predicate<Plan> isFree = plan -> canStart.test(new Choice(input, plan));
      Optional<Plan> plan =
          switch (due.level()) {
            case 0 -> Optional.ofNullable(agenda.level0()).filter(isFree);
            case Agenda.Due.BLOBS -> input.blobGc().choose(input.shape().tree(), isFree);
            default ->
                input.layout().chooseLower(due.level(), underWay.apply(input.keyspace()), isFree);
          };
      if (plan.isPresent()) {
        return Optional.of(new Choice(input, plan.get()));
      }
    }
    return Optional.empty();
  }

  /**
   * Looks for what depends on readers, the time or the files. The urgent search is for drops and
   * damage, and the other for garbage and releases from quarantine.
   */
  private Optional<Choice> search(
      LiveVersion tables, Horizon horizon, boolean isUrgent, Predicate<Choice> canStart) {
    NavigableSet<Integer> ids = isUrgent ? agendas.withDrops : agendas.withRewrites;
    for (Integer id = ids.higher(-1); id != null; id = ids.higher(id)) {
      try {
        Optional<Choice> choice =
            status.isDue(id)
                ? search(tables, agendas.of(id), horizon, isUrgent, canStart)
                : Optional.empty();
        if (choice.isPresent()) {
          return choice;
        }
      } catch (StoreException unreadable) {
        status.failed(id, status.started(), unreadable); // The other keyspaces go on.
      }
    }
    return Optional.empty();
  }

  /**
   * Searches one keyspace. Once a search finds nothing, there is no other until the scope grows.
   */
  private Optional<Choice> search(
      LiveVersion tables,
      Agenda agenda,
      Horizon horizon,
      boolean isUrgent,
      Predicate<Choice> canStart) {
    PlannerInput input = agenda.input();
    List<Plan> found = new ArrayList<>();
    Predicate<Plan> isFree = plan -> found.add(plan) && canStart.test(new Choice(input, plan));
    if (!input.isAutomatic()) {
      // Damage is handled even without automatic compaction, since it would block requested ones.
      Optional<Plan> repair =
          isUrgent ? input.planForDamage(horizon.seenByAll()) : Optional.empty();
      if (repair.isEmpty()) {
        agendas.replace(
            isUrgent
                ? agenda.withNoDrops(input.damageUntilSequence())
                : agenda.withNoRewrites(Long.MAX_VALUE));
      }
      return repair.filter(isFree).map(it -> new Choice(input, it));
    }
    Scope scope = requireNonNull(isUrgent ? agenda.drops() : agenda.rewrites());
    GarbagePolicy policy = tables.garbagePolicy(input.keyspace(), input.shape(), horizon, scope);
    Optional<Plan> plan =
        isUrgent
            ? policy
                .chooseDrop(isFree)
                .or(() -> input.planForDamage(horizon.seenByAll()).filter(isFree))
            : policy
                .chooseRewrite(isFree)
                .or(() -> policy.chooseEarlyMerge(input.keyspace().overwriteShare()).filter(isFree))
                .or(() -> policy.chooseHider(isFree))
                .or(() -> input.quarantine().chooseRelease(isFree));
    if (found.isEmpty()) {
      long later = policy.firstHeldSequence();
      agendas.replace(
          isUrgent
              ? agenda.withNoDrops(Math.min(later, input.damageUntilSequence()))
              : agenda.withNoRewrites(Math.min(later, policy.firstHeldHider())));
    }
    return plan.map(it -> new Choice(input, it));
  }

  /** A table whose merge cannot start now comes up again if the seeks go on. */
  private Optional<Choice> forSeeks(LiveVersion tables, Predicate<Choice> canStart) {
    for (SeekCosts.Suspect next = seekCosts.poll(); next != null; next = seekCosts.poll()) {
      LiveKeyspace keyspace = next.keyspace();
      PlannerInput input =
          tables.keyspace(keyspace.id()) == null ? null : agendas.of(keyspace.id()).input();
      if (input == null || input.isDue() || input.hasQuarantine()) {
        continue;
      }
      Optional<Choice> choice =
          SeekPolicy.choose(
                  input.shape(),
                  next.table().number(),
                  table -> tables.table(table).seekCost.bytes(),
                  keyspace.flushSize().totalBytes(),
                  keyspace.seekMergeBytes)
              .map(plan -> new Choice(input, plan))
              .filter(canStart);
      if (choice.isPresent()) {
        keyspace.seekMergeBytes += Run.bytesOf(choice.get().plan().tables());
        return choice;
      }
    }
    return Optional.empty();
  }

  /**
   * Asks whether a drop may remove expired rows. Other jobs ask as they read each entry, but a drop
   * reads none, so it asks here for its whole input.
   */
  private boolean isPermitted(Plan plan, Horizon horizon) {
    OptionalLong latestExpiry = plan.latestExpiryBy(horizon.time());
    if (plan.action() != Plan.Action.DROP || latestExpiry.isEmpty()) {
      return true;
    }
    // Forces another call of deep(), which clears the flag even if the drop never starts.
    nothingDue = null;
    time.setUnclaimedDrop(true);
    return horizon.permitReclaiming(latestExpiry.getAsLong());
  }
}
