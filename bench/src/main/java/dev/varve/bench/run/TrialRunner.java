package dev.varve.bench.run;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stores of one trial through its steps, with only one of them at work at any time.
 *
 * <p>A machine's speed drifts within seconds. In a sliced step the stores therefore take short
 * turns with the same keys, and a ratio is the median over those rounds. While a verdict is
 * undecided a step gets more rounds, up to a limit.
 */
final class TrialRunner {
  private static final double SLICE_SECONDS = 0.25;
  private static final int MIN_SLICES = 3;

  /**
   * A sliced step first runs unmeasured for this share of its slices, so that the JIT compiles it.
   */
  private static final double WARM_UP_SHARE = 0.3;

  /** The first read step warms up longer, because it also loads classes and the tables' indexes. */
  private static final double FIRST_WARM_UP_SHARE = 1;

  /** Reads from a device are slow, so the JIT needs this much more time to see enough of them. */
  private static final double IO_BOUND_WARM_UP_SHARE = 4;

  private final RunOptions options;
  private final Trial trial;
  private final List<? extends Contender> stores;
  private final @Nullable Baseline baseline;
  private final Progress progress;
  private final Predicate<List<StepResult>> isUndecided;
  private final List<StepResult> finished = new ArrayList<>();
  private final Set<Contender> warm = new HashSet<>();
  private final Set<Contender> loaded = new HashSet<>();
  private boolean hasRead;
  private boolean needsRowCheck;

  TrialRunner(
      RunOptions options,
      Trial trial,
      List<? extends Contender> stores,
      @Nullable Baseline baseline,
      Progress progress,
      Predicate<List<StepResult>> isUndecided) {
    this.isUndecided = isUndecided;
    this.options = options;
    this.trial = trial;
    this.stores = stores;
    this.baseline = baseline;
    this.progress = progress;
  }

  /** Returns a result for each contender that can run the step. */
  List<StepResult> run(Step step) throws IOException {
    if (step instanceof Step.Load) {
      checkRows(); // The load is about to replace the rows, so check them now.
    }
    // Seeds follow from the step's name, so that leaving one step out changes no other's keys.
    SplittableRandom seeds = new SplittableRandom(options.seed() + step.name().hashCode()).split();
    List<StepResult> results =
        step instanceof Step.Sliced sliced ? interleave(sliced, seeds) : runWhole(step, seeds);
    finished.addAll(results);
    needsRowCheck =
        switch (step) {
          case Step.Sliced sliced -> needsRowCheck || sliced.writes();
          case Step.Reopen _ -> needsRowCheck;
          // The reads that follow a load check it, but none follow one that is repeated.
          case Step.Load load -> load.rounds() > 1;
          default -> true;
        };
    return results;
  }

  /** Scans each store whole after writes. One that lost rows would otherwise just look small. */
  void checkRows() throws IOException {
    if (needsRowCheck) {
      for (Contender store : stores) {
        store.checkRows();
      }
    }
  }

  private List<StepResult> runWhole(Step step, SplittableRandom seeds) throws IOException {
    warm.clear();
    double seconds =
        switch (step) {
          case Step.TimedWrite write -> write.seconds();
          case Step.Paced paced -> paced.seconds();
          default -> 0;
        };
    double load =
        step instanceof Step.Paced paced
            ? offeredRate(paced)
            : seconds > 0 ? (double) options.offeredLoad(trial) : 0;
    Rounds.Measurement whole =
        (store, turn) -> {
          progress.note("running on " + progress.nameOf(store.engine(), store.config()));
          if (step instanceof Step.Load && !loaded.add(store)) {
            store.empty();
          }
          return store.measure(step, turn);
        };
    Rounds rounds = new Rounds(step, stores, whole);
    if (seconds > 0) {
      rounds.warmUp(1, () -> turn(step, seeds, seconds, load));
    }
    return measure(step, rounds, step.rounds(), () -> turn(step, seeds, seconds, load));
  }

  private List<StepResult> measure(Step step, Rounds rounds, int planned, Supplier<Turn> nextTurn)
      throws IOException {
    rounds.run(planned, nextTurn);
    int most = step.canGoOn() ? planned * options.extension() : planned;
    while (rounds.count() < most && isUndecided.test(rounds.results(/* countsSearches= */ false))) {
      progress.note("undecided after " + rounds.count() + " pairs");
      rounds.run(Math.min(Math.ceilDiv(planned, 2), most - rounds.count()), nextTurn);
    }
    return rounds.results(/* countsSearches= */ true);
  }

  /** A share of RocksDB's rate, or of the slowest engine's in a run without it. */
  private double offeredRate(Step.Paced step) {
    Comparator<StepResult> peerFirst =
        Comparator.comparing(
            result -> !EngineName.parse(result.engine()).answersTo(EngineKind.ROCKSDB.label()));
    StepResult sustained =
        finished.stream()
            .filter(result -> result.step().equals(step.rateStep()))
            .min(peerFirst.thenComparingDouble(StepResult::opsPerSec))
            .orElseThrow();
    return step.shareOfRate() * sustained.opsPerSec();
  }

  private List<StepResult> interleave(Step.Sliced step, SplittableRandom seeds) throws IOException {
    List<Contender> contenders =
        Stream.<Contender>concat(stores.stream(), Stream.ofNullable(baseline))
            .filter(contender -> trial.takesPart(contender.engine(), step))
            .toList();
    if (!step.syncs()) {
      warmCaches(contenders);
    }
    if (step.writes()) {
      warm.clear();
    }
    int slices = (int) Math.max(MIN_SLICES, Math.round(options.durationSeconds() / SLICE_SECONDS));
    double seconds = options.durationSeconds() / slices;
    progress.note("running in " + slices + " slices of " + Math.round(seconds * 1e3) + " ms each");
    Supplier<Turn> nextTurn = () -> turn(step, seeds, seconds, (double) options.offeredLoad(trial));
    Rounds.Measurement slice = (contender, turn) -> contender.measure(step, turn);
    boolean isFirstRead = !hasRead && !step.syncs();
    hasRead |= isFirstRead;
    if (isFirstRead && trial.configs().stream().anyMatch(Configuration::ioBound)) {
      List<Contender> engines = contenders.stream().filter(stores::contains).toList();
      new Rounds(step, engines, slice).warmUp(slices * IO_BOUND_WARM_UP_SHARE, nextTurn);
    }
    Rounds rounds = new Rounds(step, contenders, slice);
    rounds.warmUp(slices * (isFirstRead ? FIRST_WARM_UP_SHARE : WARM_UP_SHARE), nextTurn);
    return measure(step, rounds, slices, nextTurn);
  }

  private void warmCaches(List<Contender> contenders) throws IOException {
    if (!warm.containsAll(contenders)) {
      progress.note("warming up");
    }
    for (Contender contender : contenders) {
      if (warm.add(contender)) {
        contender.warmCache();
      }
    }
  }

  private Turn turn(Step step, SplittableRandom seeds, double seconds, double requestsPerSecond) {
    boolean hasWriter = step instanceof Step.Sliced sliced && sliced.writerPutsPerSecond() > 0;
    List<Long> threadSeeds =
        seeds
            .longs(step.threads() + (hasWriter ? 1 : 0), 0, RunOptions.SEED_BOUND)
            .boxed()
            .toList();
    return new Turn(threadSeeds, seconds, requestsPerSecond, options.intervalSeconds());
  }
}
