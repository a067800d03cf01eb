package dev.varve.bench.run;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stores of one trial through its steps, with only one of them at work at any time.
 *
 * <p>A machine's speed drifts within seconds. In a sliced step the stores therefore take short
 * turns with the same keys, and a ratio is the median over those rounds.
 */
final class TrialRunner {
  private static final double SLICE_SECONDS = 0.25;
  private static final int MIN_SLICES = 3;

  /** Before a sliced step is measured, it runs for this share of its slices to be compiled. */
  private static final double WARM_UP_SHARE = 0.3;

  /** The first such step also loads the read path's classes, and the indexes of its tables. */
  private static final double FIRST_WARM_UP_SHARE = 1;

  private static final double PACED_WARM_UP_SHARE = 0.1;

  /** Any JSON reader keeps this many bits of a number. */
  private static final long SEED_BOUND = 1L << 53;

  private final RunOptions options;
  private final List<? extends Contender> stores;
  private final List<Contender> contendersInSlices;
  private final Progress progress;
  private final List<StepResult> finished = new ArrayList<>();
  private boolean cachesAreWarm;
  private boolean hasRead;
  private boolean hasOverwritten;

  TrialRunner(
      RunOptions options,
      List<? extends Contender> stores,
      @Nullable Baseline baseline,
      Progress progress) {
    this.options = options;
    this.stores = stores;
    this.contendersInSlices =
        Stream.<Contender>concat(stores.stream(), Stream.ofNullable(baseline)).toList();
    this.progress = progress;
  }

  /** Returns a result for each contender. */
  List<StepResult> run(Step step) throws IOException {
    // Seeds follow from the step's name, so that leaving one step out changes no other's keys.
    SplittableRandom seeds = new SplittableRandom(options.seed() + step.name().hashCode()).split();
    List<StepResult> results =
        step instanceof Step.Sliced sliced ? interleave(sliced, seeds) : runWhole(step, seeds);
    finished.addAll(results);
    hasOverwritten |=
        step instanceof Step.Sliced sliced ? sliced.writes() : !(step instanceof Step.Load);
    return results;
  }

  /** A store that lost rows while they were overwritten would otherwise pass for a thrifty one. */
  void checkRows() throws IOException {
    if (hasOverwritten) {
      for (Contender store : stores) {
        store.checkRows();
      }
    }
  }

  private List<StepResult> runWhole(Step step, SplittableRandom seeds) throws IOException {
    cachesAreWarm = false;
    Turn turn =
        switch (step) {
          case Step.TimedWrite write -> turn(step, seeds, write.seconds(), 0);
          case Step.Paced paced -> turn(step, seeds, paced.seconds(), offeredRate(paced));
          default -> turn(step, seeds, 0, 0);
        };
    Turn warmUp = turn(step, seeds, turn.seconds() * PACED_WARM_UP_SHARE, turn.requestsPerSecond());
    List<StepResult> results = new ArrayList<>();
    for (Contender store : stores) {
      progress.note("running on " + progress.nameOf(store.engine(), store.config()));
      if (step instanceof Step.Paced) {
        store.measure(step, warmUp);
      }
      results.add(result(store, step, List.of(turn), List.of(store.measure(step, turn))));
    }
    return results;
  }

  /** A share of RocksDB's rate, or of the slowest engine's in a run without it. */
  private double offeredRate(Step.Paced step) {
    Comparator<StepResult> peerFirst =
        Comparator.comparing(result -> !result.engine().equals(EngineKind.ROCKSDB.label()));
    StepResult sustained =
        finished.stream()
            .filter(result -> result.step().equals(step.rateStep()))
            .min(peerFirst.thenComparingDouble(StepResult::opsPerSec))
            .orElseThrow();
    return step.shareOfRate() * sustained.opsPerSec();
  }

  private List<StepResult> interleave(Step.Sliced step, SplittableRandom seeds) throws IOException {
    if (!cachesAreWarm && !step.syncs()) {
      progress.note("warming up");
      for (Contender store : stores) {
        store.warmCache();
      }
    }
    cachesAreWarm = !step.writes();

    int slices = (int) Math.max(MIN_SLICES, Math.round(options.durationSeconds() / SLICE_SECONDS));
    double seconds = options.durationSeconds() / slices;
    progress.note("running in " + slices + " slices of " + Math.round(seconds * 1e3) + " ms each");
    Supplier<Turn> nextTurn = () -> turn(step, seeds, seconds, 0);
    double warmUpShare = hasRead || step.syncs() ? WARM_UP_SHARE : FIRST_WARM_UP_SHARE;
    hasRead |= !step.syncs();
    takeTurns(
        contendersInSlices,
        step,
        Stream.generate(nextTurn).limit((long) Math.ceil(slices * warmUpShare)).toList());
    List<Turn> turns = Stream.generate(nextTurn).limit(slices).toList();
    List<StepResult> results = new ArrayList<>();
    for (Map.Entry<Contender, List<Sample>> samples :
        takeTurns(contendersInSlices, step, turns).entrySet()) {
      results.add(result(samples.getKey(), step, turns, samples.getValue()));
    }
    return results;
  }

  private static Map<Contender, List<Sample>> takeTurns(
      List<? extends Contender> contenders, Step step, List<Turn> turns) throws IOException {
    Map<Contender, List<Sample>> samples = new LinkedHashMap<>();
    List<? extends Contender> order = contenders;
    for (Turn turn : turns) {
      for (Contender contender : order) {
        samples
            .computeIfAbsent(contender, _ -> new ArrayList<>())
            .add(contender.measure(step, turn));
      }
      order = order.reversed(); // So that a steady drift favours nobody.
    }
    return samples;
  }

  private Turn turn(Step step, SplittableRandom seeds, double seconds, double requestsPerSecond) {
    boolean hasWriter = step instanceof Step.Sliced sliced && sliced.writerPutsPerSecond() > 0;
    List<Long> threadSeeds =
        seeds.longs(step.threads() + (hasWriter ? 1 : 0), 0, SEED_BOUND).boxed().toList();
    return new Turn(threadSeeds, seconds, requestsPerSecond, options.intervalSeconds());
  }

  private static StepResult result(
      Contender contender, Step step, List<Turn> turns, List<Sample> samples) throws IOException {
    return StepResult.of(
        contender.engine(),
        contender.config(),
        step,
        turns,
        samples,
        contender.footprint(),
        contender.count(step, turns.getFirst()));
  }
}
