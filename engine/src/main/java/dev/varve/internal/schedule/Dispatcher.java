package dev.varve.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.compaction.Job;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Scheduler;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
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
    int workers;

    Claim(Compaction job, Scheduler.Lane lane, @Nullable Request request) {
      this.job = job;
      this.lane = lane;
      this.request = request;
    }
  }

  /** What planning depends on, apart from time and readers. */
  private record Situation(LiveTables tables, long claimsEnded, List<Request> requests) {}

  final Queue<Request> requests = new ConcurrentLinkedQueue<>();

  /** The callers that are waiting for compaction. */
  final AtomicInteger waiters = new AtomicInteger();

  private final StoreState state;
  private final BacklogMeter meter;
  private final Planner planner;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Claim> claims = new CopyOnWriteArrayList<>();

  // Guarded by the lock.
  private final Map<Scheduler.Lane, Situation> fruitless = new EnumMap<>(Scheduler.Lane.class);
  private long claimsEnded;
  private boolean requestsTurn;

  public Dispatcher(StoreState state, BacklogMeter meter) {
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

  boolean isAwaited() {
    return waiters.get() > 0;
  }

  /**
   * While somebody waits, the deep lane helps with level 0 if it has nothing of its own to do. The
   * other lane never helps: it must be free when level 0 of any store falls due.
   */
  Optional<JobRunner.Task> nextTask(Scheduler.Lane lane) {
    if (lock.isHeldByCurrentThread()) {
      return Optional.empty(); // A scheduler may step one worker while another waits for a file.
    }
    lock.lock();
    try {
      return withUntakenParts(claim -> claim.lane == lane)
          .or(() -> claimNext(lane))
          .or(() -> withUntakenParts(_ -> lane == Scheduler.Lane.COMPACTION && isAwaited()))
          .flatMap(this::takePart);
    } finally {
      lock.unlock();
    }
  }

  private Optional<Claim> withUntakenParts(Predicate<Claim> eligible) {
    return claims.stream().filter(eligible).filter(it -> it.job.hasUntakenParts()).findFirst();
  }

  private Optional<Claim> claimNext(Scheduler.Lane lane) {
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
    try (RetainedTables all = new RetainedTables(state.views())) {
      Optional<Claim> claim =
          lane == Scheduler.Lane.COMPACTION ? claimDeep(all, waiting) : claimShallow(all, waiting);
      if (claim.isEmpty()) {
        fruitless.put(lane, now);
      }
      return claim;
    }
  }

  private Optional<Claim> claimShallow(RetainedTables all, List<Request> waiting) {
    List<Planner.Choice> reserved =
        requestsTurn
            ? waiting.stream()
                .flatMap(request ->
                    nextStep(all, request).map(step -> choice(all, request, step)).stream())
                .toList()
            : List.of();
    return planner.shallow(all.live()).stream()
        .filter(choice -> canStart(choice, reserved))
        .findFirst()
        .map(choice -> claim(all, choice, Scheduler.Lane.SHALLOW, null));
  }

  private Optional<Claim> claimDeep(RetainedTables all, List<Request> waiting) {
    // Otherwise this lane could take the tables that level 0 waits for, again and again.
    List<Planner.Choice> reserved = planner.shallow(all.live());
    Supplier<Optional<Claim>> due =
        () ->
            planner
                .deep(all.live(), choice -> canStart(choice, reserved))
                .map(choice -> claim(all, choice, Scheduler.Lane.COMPACTION, null));
    return requestsTurn
        ? claimRequested(all, waiting, List.of()).or(due)
        : due.get().or(() -> claimRequested(all, waiting, reserved));
  }

  private Optional<Claim> claimRequested(
      RetainedTables all, List<Request> waiting, List<Planner.Choice> reserved) {
    for (Request request : waiting) {
      if (claims.stream().anyMatch(claim -> request.equals(claim.request))) {
        continue;
      }
      RangeSweep.Step step = nextStep(all, request).orElse(null);
      if (step == null) {
        requests.remove(request);
        state.scheduler().signal();
      } else if (canStart(choice(all, request, step), reserved)) {
        request.sweep = step.after();
        return Optional.of(
            claim(all, choice(all, request, step), Scheduler.Lane.COMPACTION, request));
      }
    }
    return Optional.empty();
  }

  private Optional<RangeSweep.Step> nextStep(RetainedTables all, Request request) {
    return Optional.ofNullable(meter.surveys.of(all.live()).get(request.keyspace.id()))
        .flatMap(survey -> request.sweep.next(survey.terrain()));
  }

  private Planner.Choice choice(RetainedTables all, Request request, RangeSweep.Step step) {
    Survey survey = requireNonNull(meter.surveys.of(all.live()).get(request.keyspace.id()));
    return new Planner.Choice(survey, step.plan(), 1);
  }

  private boolean canStart(Planner.Choice choice, List<Planner.Choice> reserved) {
    return reserved.stream().noneMatch(choice::conflictsWith)
        && claims.stream().noneMatch(it -> choice.conflictsWith(it.job.keyspace(), it.job.plan()));
  }

  private Claim claim(
      RetainedTables all, Planner.Choice choice, Scheduler.Lane lane, @Nullable Request request) {
    Survey survey = choice.survey();
    Compaction job =
        new Compaction(
            state,
            survey.keyspace(),
            choice.plan(),
            survey.terrain(),
            survey.evacuation().files(),
            all.share(choice.plan().tables()));
    Claim claim = new Claim(job, lane, request);
    claims.add(claim);
    meter.running.add(job);
    requestsTurn = request == null;
    return claim;
  }

  private Optional<JobRunner.Task> takePart(Claim claim) {
    Optional<Job> part = claim.job.takePart();
    claim.workers += part.isPresent() ? 1 : 0;
    if (claim.job.hasUntakenParts()) {
      state.scheduler().signal();
    }
    return part.map(job ->
        new JobRunner.Task(job, edit -> install(claim, edit), failure -> endPart(claim, failure)));
  }

  private void install(Claim claim, Edit edit) {
    if (!edit.changes().isEmpty()) {
      state.installer().install(edit);
      claim.job.announce();
      state.health().compactions().succeeded();
    }
  }

  private void endPart(Claim claim, @Nullable Throwable failure) {
    lock.lock();
    try {
      if (failure != null && claim.request != null) {
        claim.request.failure = failure;
        requests.remove(claim.request);
      }
      if (--claim.workers > 0 || claim.job.hasUntakenParts()) {
        return;
      }
      meter.running.remove(claim.job);
      claim.job.close();
      claims.remove(claim);
      claimsEnded++;
    } finally {
      lock.unlock();
    }
  }
}
