package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.SeekCosts;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.version.Edit;
import dev.varve.internal.write.FullDisk;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives a store's workers compactions that do not conflict with each other. Merges of level 0 have
 * their own lane. All others use the <em>deep</em> lane, where compactions that are due take turns
 * with those that the application has requested.
 *
 * <p>A failed job delays only its own keyspace, unless the cause is a full disk or an {@code
 * Error}.
 */
public final class CompactionDispatcher implements Dispatcher<Compaction>, AutoCloseable {
  /** A running compaction. It reserves its plan's key range in the levels that the plan spans. */
  private record Claim(
      Compaction job,
      Scheduler.Lane lane,
      @Nullable Request request,
      @Nullable RangeSweep sweepBefore) {}

  /** What planning depends on, apart from time and readers. */
  private record PlanningState(
      NumberMap<PlannerInput> plannerInputs, long claimsEnded, List<Request> requests) {
    @SuppressWarnings("ReferenceEquality")
    boolean isSameAs(@Nullable PlanningState other) {
      return other != null
          && plannerInputs == other.plannerInputs
          && claimsEnded == other.claimsEnded
          && requests.equals(other.requests);
    }
  }

  final Queue<Request> requests = new ConcurrentLinkedQueue<>();

  /** The callers that are waiting for compaction. Written under the monitor of the requests. */
  volatile int waiters;

  private final JobContext jobs;
  private final Health health;
  private final Installer installer;
  private final FullDisk fullDisk;
  private final StoreScheduler scheduler;
  private final BacklogMeter meter;
  private final Planner planner;
  private final List<Claim> claims = new CopyOnWriteArrayList<>();

  /**
   * The state in which each lane last found nothing to do. It does not plan again until that
   * changes.
   */
  @GuardedBy("this")
  private final Map<Scheduler.Lane, PlanningState> fruitless = new EnumMap<>(Scheduler.Lane.class);

  @GuardedBy("this")
  private long claimsEnded;

  @GuardedBy("this")
  private boolean requestsTurn;

  public CompactionDispatcher(
      JobContext jobs,
      Health health,
      Installer installer,
      FullDisk fullDisk,
      StoreTime time,
      StoreScheduler scheduler,
      SeekCosts seekCosts,
      BacklogMeter meter) {
    this.jobs = jobs;
    this.health = health;
    this.installer = installer;
    this.fullDisk = fullDisk;
    this.scheduler = scheduler;
    this.meter = meter;
    planner =
        new Planner(
            jobs.views(),
            jobs.snapshots(),
            time,
            scheduler,
            health.compactions(),
            seekCosts,
            meter.plannerInputs,
            this::plansUnderWay);
  }

  @Override
  public JobStatus status() {
    return health.compactions();
  }

  @Override
  public boolean mayStartJobs() {
    return !health.inOutage();
  }

  /**
   * While a caller waits for compaction, an idle deep lane helps with level 0. The lane of level 0
   * never helps the deep lane, since it must be free when level 0 of any store falls due.
   */
  @Override
  public synchronized void assign(Scheduler.Lane lane, Consumer<Compaction> join) {
    if (!joinAny(claim -> claim.lane() == lane, join) && !startNext(lane, join)) {
      joinAny(_ -> lane == Scheduler.Lane.COMPACTION && isAwaited(), join);
    }
  }

  @Override
  public void checkMayWrite() {
    installer.checkSpaceIsFree();
  }

  @Override
  public void install(Compaction job, Edit edit) {
    if (installer.install(edit)) {
      job.announce();
      status().succeeded(keyspace -> keyspace == job.keyspace().id());
      return;
    }
    synchronized (this) {
      for (Claim claim : claims) {
        if (claim.job().equals(job) && claim.request() != null) {
          claim.request().sweep = requireNonNull(claim.sweepBefore());
        }
      }
    }
  }

  /**
   * On a full disk this drops dead tables at once. A merge that keeps failing for lack of space
   * would otherwise block those drops.
   */
  @Override
  public boolean remedy(@Nullable Compaction job, Throwable failure) {
    try {
      return Failures.isDiskFull(failure)
          ? fullDisk.deleteDeadTables()
          : job != null && job.hasFoundDamage(failure);
    } catch (StoreException triedAgainWithTheCompaction) {
      return false;
    }
  }

  @Override
  public int blame(Compaction job, Throwable failure) {
    return Failures.isDiskFull(failure) || failure instanceof Error
        ? JobStatus.WHOLE_STORE
        : job.keyspace().id();
  }

  @Override
  public synchronized void failed(Compaction job, Throwable failure) {
    for (Claim claim : claims) {
      if (claim.job().equals(job) && claim.request() != null) {
        claim.request().failure = failure;
        requests.remove(claim.request());
      }
    }
  }

  @Override
  public synchronized void ended(Compaction job) {
    meter.running.remove(job);
    claims.removeIf(claim -> claim.job().equals(job));
    claimsEnded++;
  }

  @Override
  public boolean isBehind() {
    return meter.isBehind();
  }

  @Override
  public boolean isAwaited() {
    return waiters > 0;
  }

  /** Gives up the compactions whose workers have gone. */
  @Override
  public void close() {
    claims.forEach(claim -> claim.job().close());
  }

  /** Whether no compaction is due or under way. */
  boolean hasNothingToDo() {
    return planner.hasNothingDue() && claims.isEmpty();
  }

  boolean isIdle() {
    return claims.isEmpty();
  }

  private boolean joinAny(Predicate<Claim> isEligible, Consumer<Compaction> join) {
    for (Claim claim : claims) {
      if (isEligible.test(claim) && claim.job().hasUntakenParts()) {
        join.accept(claim.job());
        return true;
      }
    }
    return false;
  }

  @GuardedBy("this")
  private boolean startNext(Scheduler.Lane lane, Consumer<Compaction> join) {
    // Copy the requests before reading the view, so that the view includes their flushes.
    List<Request> waiting = List.copyOf(requests);
    if (waiting.isEmpty() && hasNothingToDo()) {
      status().succeeded(_ -> true); // Whatever failed is no longer needed.
      return false;
    }
    // Plan inside a read, so that dropping a keyspace cannot delete the tables that planning reads.
    return jobs.views().read(view -> startNext(lane, view.tables(), waiting, join));
  }

  private synchronized boolean startNext(
      Scheduler.Lane lane, LiveVersion tables, List<Request> waiting, Consumer<Compaction> join) {
    status().forget(keyspace -> keyspace != JobStatus.WHOLE_STORE && hasNoWork(tables, keyspace));
    jobs.tables().damage().forget(file -> !jobs.views().current().tables().contains(file));
    boolean dependsOnTime =
        (lane == Scheduler.Lane.COMPACTION && claims.isEmpty()) || status().failure() != null;
    PlanningState state = new PlanningState(meter.plannerInputs.of(tables), claimsEnded, waiting);
    if (!dependsOnTime && state.isSameAs(fruitless.get(lane))) {
      return false;
    }
    Optional<Choice> choice = choose(lane, tables, waiting);
    if (choice.isEmpty()) {
      fruitless.put(lane, state);
      return false;
    }
    fruitless.remove(lane);
    start(lane, tables, choice.get(), join);
    return true;
  }

  /**
   * Chooses the next plan. Narrow jobs could keep a wide plan waiting for ever. So no job starts
   * that conflicts with a request whose turn it is, and no deep job starts that conflicts with a
   * merge of level 0 that is due.
   */
  @GuardedBy("this")
  private Optional<Choice> choose(Scheduler.Lane lane, LiveVersion tables, List<Request> waiting) {
    List<Choice> requested = nextSteps(lane, tables, waiting);
    List<Choice> reserved = requestsTurn ? requested : List.of();
    Predicate<Choice> mayStart =
        it -> canStart(it) && (it.isQuarantine() || reserved.stream().noneMatch(it::conflictsWith));
    if (lane == Scheduler.Lane.LEVEL_0) {
      return planner.level0(tables, mayStart);
    }
    Predicate<Choice> sparesLevel0 =
        it -> mayStart.test(it) && (it.isQuarantine() || !planner.delaysLevel0(it));
    return reserved.stream()
        .filter(this::canStart)
        .findFirst()
        .or(() -> planner.deep(tables, sparesLevel0))
        .or(() -> requested.stream().filter(sparesLevel0).findFirst());
  }

  /**
   * The next step of each request that has none under way. The deep lane ends those that are done.
   */
  private List<Choice> nextSteps(Scheduler.Lane lane, LiveVersion tables, List<Request> waiting) {
    List<Choice> steps = new ArrayList<>();
    for (Request request : waiting) {
      if (claims.stream().noneMatch(claim -> request.equals(claim.request()))) {
        Optional<Choice> step = planner.nextStep(tables, request);
        step.ifPresent(steps::add);
        if (step.isEmpty() && lane == Scheduler.Lane.COMPACTION) {
          requests.remove(request);
          scheduler.signal();
        }
      }
    }
    return steps;
  }

  /**
   * Whether a keyspace has no compaction due, requested or running. Its last failure can then be
   * forgotten, whatever happens in other keyspaces.
   */
  private boolean hasNoWork(LiveVersion tables, int keyspace) {
    return planner.hasNothingDue(tables, keyspace)
        && requests.stream().noneMatch(request -> request.keyspace.id() == keyspace)
        && claims.stream().noneMatch(claim -> claim.job().keyspace().id() == keyspace);
  }

  private boolean canStart(Choice choice) {
    return status().isDue(choice.keyspace())
        && (choice.isQuarantine() || !choice.input().hasTableToIsolate())
        && plansUnderWay(choice.input().keyspace()).stream()
            .noneMatch(choice.plan()::conflictsWith);
  }

  private List<Plan> plansUnderWay(LiveKeyspace keyspace) {
    return claims.stream()
        .map(Claim::job)
        .filter(job -> job.keyspace().equals(keyspace))
        .map(Compaction::plan)
        .toList();
  }

  @GuardedBy("this")
  private void start(
      Scheduler.Lane lane, LiveVersion tables, Choice choice, Consumer<Compaction> join) {
    PlannerInput input = choice.input();
    Plan plan = choice.plan();
    Request request = choice.request();
    RetainedTables retained = new RetainedTables(tables, plan.tables());
    Compaction job =
        new Compaction(
            jobs,
            input.keyspace(),
            plan,
            input.shape(),
            input.blobGc().filesToCopy(plan),
            input.knownDamage(),
            retained);
    join.accept(job);
    retained.retain();
    claims.add(new Claim(job, lane, request, request == null ? null : request.sweep));
    meter.running.add(job);
    requestsTurn = request == null;
    if (request != null) {
      request.sweep = requireNonNull(choice.sweepAfter());
    }
  }
}
