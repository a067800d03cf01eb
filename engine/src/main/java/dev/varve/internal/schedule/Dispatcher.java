package dev.varve.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.compaction.Job;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.write.FullDisk;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands the workers of a store compactions that do not conflict. Merges of level 0 have a lane of
 * their own. In the other lane, compactions that are due take turns with those that were asked for.
 */
public final class Dispatcher implements AutoCloseable {
  /** A compaction under way. */
  private static final class Claim {
    final Compaction job;
    final Scheduler.Lane lane;
    final @Nullable Request request;
    final @Nullable RangeSweep sweepBefore;
    int workers;

    Claim(Compaction job, Scheduler.Lane lane, @Nullable Request request) {
      this.job = job;
      this.lane = lane;
      this.request = request;
      this.sweepBefore = request == null ? null : request.sweep;
    }
  }

  /** One worker's hold on a claim. It is noted before anything is taken that could be lost. */
  private final class Hand implements JobRunner.Source {
    final Scheduler.Lane lane;
    @Nullable Claim claim;

    Hand(Scheduler.Lane lane) {
      this.lane = lane;
    }

    @Override
    public Optional<JobRunner.Task> next() {
      return nextTask(this);
    }

    /**
     * A merge that keeps failing for want of space would hold up the drops that could free some.
     */
    @Override
    public boolean remedy(Throwable failure) {
      try {
        return Failures.isDiskFull(failure) && fullDisk.deleteDeadTables();
      } catch (StoreException triedAgainWithTheCompaction) {
        return false;
      }
    }

    @Override
    public void end(@Nullable Throwable failure) {
      leave(this, failure);
    }
  }

  /** What planning depends on, apart from time and readers. */
  private record Situation(LiveTables tables, long claimsEnded, List<Request> requests) {}

  final Queue<Request> requests = new ConcurrentLinkedQueue<>();

  /** The callers that are waiting for compaction. Written under the monitor of the requests. */
  volatile int waiters;

  private final StoreState state;
  private final FullDisk fullDisk;
  private final BacklogMeter meter;
  private final Planner planner;
  private final Object lock = new Object();
  private final List<Claim> claims = new CopyOnWriteArrayList<>();

  // Guarded by the lock.
  private final Map<Scheduler.Lane, Situation> fruitless = new EnumMap<>(Scheduler.Lane.class);
  private long claimsEnded;
  private boolean requestsTurn;

  public Dispatcher(StoreState state, FullDisk fullDisk, BacklogMeter meter) {
    this.fullDisk = fullDisk;
    this.state = state;
    this.meter = meter;
    this.planner = new Planner(state, meter.surveys);
  }

  /** Gives up the compactions whose workers have gone. */
  @Override
  public void close() {
    claims.forEach(claim -> claim.job.close());
  }

  /** Whether no compaction is due or under way. */
  boolean isSettled() {
    return planner.isSettled() && claims.isEmpty();
  }

  boolean isIdle() {
    return claims.isEmpty();
  }

  boolean isAwaited() {
    return waiters > 0;
  }

  JobRunner.Source sourceFor(Scheduler.Lane lane) {
    return new Hand(lane);
  }

  /**
   * While somebody waits, the deep lane helps with level 0 if it has nothing of its own to do. The
   * other lane never helps: it must be free when level 0 of any store falls due.
   */
  private Optional<JobRunner.Task> nextTask(Hand hand) {
    if (Thread.holdsLock(lock)) {
      return Optional.empty(); // A scheduler may step one worker while another waits for a file.
    }
    synchronized (lock) {
      return withUntakenParts(claim -> claim.lane == hand.lane)
          .or(() -> claimNext(hand))
          .or(() -> withUntakenParts(_ -> hand.lane == Scheduler.Lane.COMPACTION && isAwaited()))
          .flatMap(claim -> takePart(hand, claim));
    }
  }

  private Optional<Claim> withUntakenParts(Predicate<Claim> eligible) {
    return claims.stream().filter(eligible).filter(it -> it.job.hasUntakenParts()).findFirst();
  }

  private Optional<Claim> claimNext(Hand hand) {
    Scheduler.Lane lane = hand.lane;
    // Requests first: the tables must not be older than they are.
    List<Request> waiting = List.copyOf(requests);
    if (waiting.isEmpty() && isSettled()) {
      state.health().compactions().succeeded(); // Whatever failed is no longer needed.
      return Optional.empty();
    }
    boolean dependsOnTime = lane == Scheduler.Lane.COMPACTION && claims.isEmpty();
    Situation now = new Situation(state.views().current().tables(), claimsEnded, waiting);
    if (!dependsOnTime && now.equals(fruitless.get(lane))) {
      return Optional.empty();
    }
    // Planning reads table files, which a dropped keyspace would otherwise take away.
    Optional<Claim> claim =
        state
            .views()
            .read(view ->
                lane == Scheduler.Lane.COMPACTION
                    ? claimDeep(hand, view.tables(), waiting)
                    : claimShallow(hand, view.tables(), waiting));
    if (claim.isEmpty()) {
      fruitless.put(lane, now);
    }
    return claim;
  }

  private Optional<Claim> claimShallow(Hand hand, LiveTables tables, List<Request> waiting) {
    List<Choice> reserved =
        requestsTurn
            ? waiting.stream()
                .flatMap(request ->
                    nextStep(tables, request).map(step -> choice(tables, request, step)).stream())
                .toList()
            : List.of();
    return planner
        .shallow(
            tables,
            choice -> canStart(choice) && reserved.stream().noneMatch(choice::conflictsWith))
        .map(choice -> claim(hand, tables, choice, null));
  }

  private Optional<Claim> claimDeep(Hand hand, LiveTables tables, List<Request> waiting) {
    // Otherwise this lane could take the tables that level 0 waits for, again and again.
    Predicate<Choice> sparesShallow =
        choice -> canStart(choice) && !planner.delaysShallow(tables, choice);
    Supplier<Optional<Claim>> due =
        () -> planner.deep(tables, sparesShallow).map(choice -> claim(hand, tables, choice, null));
    return requestsTurn
        ? claimRequested(hand, tables, waiting, this::canStart).or(due)
        : due.get().or(() -> claimRequested(hand, tables, waiting, sparesShallow));
  }

  private Optional<Claim> claimRequested(
      Hand hand, LiveTables tables, List<Request> waiting, Predicate<Choice> canStart) {
    for (Request request : waiting) {
      if (claims.stream().anyMatch(claim -> request.equals(claim.request))) {
        continue;
      }
      RangeSweep.Step step = nextStep(tables, request).orElse(null);
      if (step == null) {
        requests.remove(request);
        state.scheduler().signal();
      } else if (canStart.test(choice(tables, request, step))) {
        Claim claim = claim(hand, tables, choice(tables, request, step), request);
        request.sweep = step.after();
        return Optional.of(claim);
      }
    }
    return Optional.empty();
  }

  private Optional<RangeSweep.Step> nextStep(LiveTables tables, Request request) {
    return Optional.ofNullable(meter.surveys.of(tables).get(request.keyspace.id()))
        .flatMap(survey -> request.sweep.next(survey.terrain()));
  }

  private Choice choice(LiveTables tables, Request request, RangeSweep.Step step) {
    Survey survey = requireNonNull(meter.surveys.of(tables).get(request.keyspace.id()));
    return new Choice(survey, step.plan(), 1);
  }

  private boolean canStart(Choice choice) {
    return claims.stream().noneMatch(it -> choice.conflictsWith(it.job.keyspace(), it.job.plan()));
  }

  private Claim claim(Hand hand, LiveTables tables, Choice choice, @Nullable Request request) {
    Survey survey = choice.survey();
    RetainedTables inputs = new RetainedTables(tables, choice.plan().tables());
    Compaction job =
        new Compaction(
            state,
            survey.keyspace(),
            choice.plan(),
            survey.terrain(),
            survey.evacuation().files(),
            inputs);
    Claim claim = new Claim(job, hand.lane, request);
    join(hand, claim);
    inputs.retain();
    claims.add(claim);
    meter.running.add(job);
    requestsTurn = request == null;
    return claim;
  }

  private static void join(Hand hand, Claim claim) {
    if (hand.claim == null) {
      hand.claim = claim;
      claim.workers++;
    }
  }

  private Optional<JobRunner.Task> takePart(Hand hand, Claim claim) {
    join(hand, claim);
    Optional<Job> part = claim.job.takePart();
    if (part.isEmpty()) {
      leave(hand, null);
    } else if (claim.job.hasUntakenParts()) {
      state.scheduler().signal();
    }
    return part.map(job -> new JobRunner.Task(job, edit -> install(claim, edit)));
  }

  private void install(Claim claim, Edit edit) {
    if (edit.changes().isEmpty()) {
      return;
    }
    if (state.installer().install(edit)) {
      claim.job.announce();
      state.health().compactions().succeeded();
    } else if (claim.request != null) {
      synchronized (lock) {
        claim.request.sweep = requireNonNull(claim.sweepBefore);
      }
    }
  }

  private void leave(Hand hand, @Nullable Throwable failure) {
    synchronized (lock) {
      Claim claim = hand.claim;
      if (claim == null) {
        return;
      }
      if (failure != null) {
        claim.job.abandon();
        if (claim.request != null) {
          claim.request.failure = failure;
          requests.remove(claim.request);
        }
      }
      if (claim.workers == 1 && !claim.job.hasUntakenParts()) {
        meter.running.remove(claim.job);
        claim.job.close();
        claims.remove(claim);
        claimsEnded++;
      }
      claim.workers--;
      hand.claim = null;
    }
  }
}
