package dev.varve.bench.run;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.Environment;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Runs a suite with each engine in its own JVM, and only one of them at work at any time.
 *
 * <p>A machine's speed drifts within seconds. In a read step the engines therefore take short turns
 * with the same keys, and the ratio is the median over those pairs of turns.
 */
public final class Coordinator {
  private static final double SLICE_SECONDS = 0.25;
  private static final int MIN_SLICES = 3;

  /** Before a read step is measured, it runs for this share of its slices to be compiled. */
  private static final double WARM_UP_SHARE = 0.3;

  private final RunOptions options;
  private final Progress progress;
  private final SplittableRandom seeds;
  private final List<WorkerProcess> workers = new ArrayList<>();
  private boolean cachesAreWarm;

  private Coordinator(RunOptions options, Consumer<String> progressLines) {
    this.options = options;
    this.progress = new Progress(progressLines, options.chosenSteps().size());
    this.seeds = new SplittableRandom(options.seed()).split();
  }

  /**
   * Runs the suite in a new folder inside {@code directory}, and removes that folder again.
   *
   * @throws dev.varve.bench.BenchException if space is short, or an engine fails or answers wrongly
   */
  public static Results run(RunOptions options, Path directory, Consumer<String> progressLines)
      throws IOException {
    try (Workspace workspace = new Workspace(directory, options)) {
      return new Coordinator(options, progressLines).run(workspace, directory);
    }
  }

  private Results run(Workspace workspace, Path directory) throws IOException {
    Map<String, Map<String, String>> facts = new LinkedHashMap<>();
    for (EngineKind engine : options.engines()) {
      workers.add(workspace.startWorker(engine));
      facts.put(engine.label(), workers.getLast().open());
    }
    Environment environment = Environment.capture(directory, facts);

    List<StepResult> results = new ArrayList<>();
    List<Ratio> ratios = new ArrayList<>();
    for (Step step : options.chosenSteps()) {
      progress.begin(step);
      Map<EngineKind, List<Sample>> samples =
          step instanceof Step.Read read ? interleave(read) : runWhole(step);
      samples.forEach(
          (engine, slices) -> results.add(StepResult.of(engine, options, step, slices)));
      List<Sample> varve = samples.get(EngineKind.VARVE);
      List<Sample> peer = samples.get(EngineKind.ROCKSDB);
      if (varve != null && peer != null) {
        ratios.add(Ratio.of(step, varve, peer));
      }
      progress.end(results.subList(results.size() - workers.size(), results.size()));
    }
    for (WorkerProcess worker : workers) {
      worker.finish();
    }
    return new Results(environment, options, results, ratios);
  }

  private Map<EngineKind, List<Sample>> runWhole(Step step) throws IOException {
    cachesAreWarm = false;
    long seed = seeds.nextLong();
    Map<EngineKind, List<Sample>> samples = new LinkedHashMap<>();
    for (WorkerProcess worker : workers) {
      progress.note("running on " + worker.engine().label());
      samples.put(worker.engine(), List.of(worker.measure(step, seed, Duration.ZERO)));
    }
    return samples;
  }

  private Map<EngineKind, List<Sample>> interleave(Step.Read step) throws IOException {
    if (options.cached() && !cachesAreWarm) {
      progress.note("warming the caches");
      for (WorkerProcess worker : workers) {
        worker.warmCache();
      }
    }
    cachesAreWarm = step.writerBytesPerSecond() == 0;

    int slices = (int) Math.max(MIN_SLICES, Math.round(options.durationSeconds() / SLICE_SECONDS));
    Duration slice = Duration.ofNanos(Math.round(options.durationSeconds() * 1e9 / slices));
    progress.note("running in " + slices + " slices of " + slice.toMillis() + " ms per engine");
    takeTurns(step, (int) Math.ceil(slices * WARM_UP_SHARE), slice);
    return takeTurns(step, slices, slice);
  }

  private Map<EngineKind, List<Sample>> takeTurns(Step step, int rounds, Duration slice)
      throws IOException {
    Map<EngineKind, List<Sample>> samples = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      long seed = seeds.nextLong();
      // The order alternates, so that a steady drift favours nobody.
      for (WorkerProcess worker : round % 2 == 0 ? workers : workers.reversed()) {
        Sample sample = worker.measure(step, seed, slice);
        samples.computeIfAbsent(worker.engine(), _ -> new ArrayList<>()).add(sample);
      }
    }
    return samples;
  }
}
