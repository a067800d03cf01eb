package dev.varve.bench.run;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.meter.MachineLoad;
import dev.varve.bench.report.Environment;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Summary;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.workload.KeyList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the trials of a suite one after another, each with a new JVM for every engine. */
public final class Coordinator {
  /** Receives the results so far after each step, and once more when they are complete. */
  public interface Listener {
    void accept(Results results) throws IOException;
  }

  private final RunOptions options;
  private final @Nullable KeyList keys;
  private final @Nullable String label;
  private final List<Trial> trials;
  private final Map<String, Map<String, String>> engineFacts = new LinkedHashMap<>();
  private final EngineJars jars;
  private final List<Results.Store> stores = new ArrayList<>();
  private final List<StepResult> steps = new ArrayList<>();

  /**
   * Checks the options, but starts nothing.
   *
   * @param keys the user's own, if any
   * @throws IllegalArgumentException if the options name something that the suite lacks
   */
  public Coordinator(RunOptions options, @Nullable KeyList keys, @Nullable String label)
      throws IOException {
    this.options = options;
    this.keys = keys;
    this.label = label;
    this.trials = options.trials();
    List<String> engines =
        Stream.concat(
                options.engines().stream(),
                trials.stream().flatMap(trial -> trial.engines().stream()))
            .distinct()
            .toList();
    this.jars = new EngineJars(options.enginePath(), engines);
    for (String name : options.engineOptions().keySet()) {
      if (engines.stream().noneMatch(engine -> EngineName.parse(engine).answersTo(name))) {
        throw new IllegalArgumentException(
            "--option names " + name + ", but the run has " + String.join(", ", engines));
      }
    }
  }

  /**
   * Runs the suite in a new folder inside {@code directory}, and removes that folder again.
   *
   * @throws BenchException if space is short, or an engine fails or answers wrongly
   */
  public void run(Path directory, Consumer<String> progressLines, Listener listener)
      throws IOException {
    try (Workspace workspace = new Workspace(directory, trials)) {
      Progress progress = new Progress(progressLines, trials);
      Path keyFile = null;
      if (keys != null) {
        keyFile = workspace.root().resolve("keys");
        keys.writeTo(keyFile);
      }
      MachineLoad.Watch load = new MachineLoad.Watch(Path.of("/proc"));
      Environment machine = Environment.capture(workspace.root(), engineFacts);
      for (int i = 0; i < trials.size(); i++) {
        Lineup lineup = new Lineup(workspace, options, i, keyFile, jars, progressLines);
        stores.addAll(lineup.setUps);
        checkOptions(lineup.setUps);
        engineFacts.putAll(lineup.facts);
        TrialRunner runner =
            new TrialRunner(
                options,
                trials.get(i),
                lineup.stores,
                lineup.baseline,
                progress,
                soFar -> isUndecided(machine, soFar));
        for (Step step : trials.get(i).steps()) {
          progress.begin(step);
          List<StepResult> results = runner.run(step);
          steps.addAll(results);
          listener.accept(results(machine, load.soFar(), steps, false));
          progress.end(results);
        }
        runner.checkRows();
        lineup.finish();
      }
      listener.accept(results(machine, load.soFar(), steps, true));
    }
  }

  /** One version may lack an option. If all of them do, it is misspelt. */
  private void checkOptions(List<Results.Store> opened) {
    options
        .engineOptions()
        .forEach((engine, own) -> {
          List<Results.Store> meant =
              opened.stream()
                  .filter(store -> EngineName.parse(store.engine()).answersTo(engine))
                  .toList();
          for (String name : own.keySet()) {
            if (!meant.isEmpty()
                && meant.stream().allMatch(store -> store.setUp().leftOut().contains(name))) {
              throw new IllegalArgumentException(
                  "%s has no option '%s'; it has %s"
                      .formatted(
                          engine,
                          name,
                          String.join(", ", meant.getFirst().setUp().options().keySet())));
            }
          }
        });
  }

  private boolean isUndecided(Environment machine, List<StepResult> soFar) {
    Results draft =
        results(machine, null, Stream.concat(steps.stream(), soFar.stream()).toList(), false);
    return soFar.stream().anyMatch(result -> draft.isUndecided(result.config(), result.step()));
  }

  private Results results(
      Environment machine, @Nullable MachineLoad load, List<StepResult> steps, boolean complete) {
    List<Configuration> configs =
        trials.stream().flatMap(trial -> trial.configs().stream()).toList();
    Results measured =
        new Results(
            label,
            complete,
            machine,
            load,
            options,
            configs,
            List.copyOf(stores),
            List.copyOf(steps),
            Ratio.allOf(steps, !options.quick()),
            List.of());
    return measured.withFindings(Summary.of(measured));
  }
}
