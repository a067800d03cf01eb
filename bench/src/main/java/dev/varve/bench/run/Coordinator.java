package dev.varve.bench.run;

import dev.varve.bench.BenchException;
import dev.varve.bench.report.Environment;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.summary.Summary;
import dev.varve.bench.workload.KeyList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
  private final List<StepResult> steps = new ArrayList<>();

  /**
   * Checks the options, but starts nothing.
   *
   * @param keys the user's own, if any
   * @throws IllegalArgumentException if the options name something that the suite lacks
   */
  public Coordinator(RunOptions options, @Nullable KeyList keys, @Nullable String label) {
    this.options = options;
    this.keys = keys;
    this.label = label;
    this.trials = options.trials();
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
      Environment machine = Environment.capture(workspace.root(), engineFacts);
      for (int i = 0; i < trials.size(); i++) {
        Lineup lineup = new Lineup(workspace, options, i, keyFile);
        engineFacts.putAll(lineup.facts());
        TrialRunner runner =
            new TrialRunner(options, trials.get(i), lineup.stores(), lineup.baseline(), progress);
        for (Step step : trials.get(i).steps()) {
          progress.begin(step);
          List<StepResult> results = runner.run(step);
          steps.addAll(results);
          listener.accept(results(machine, false));
          progress.end(results);
        }
        runner.checkRows();
        lineup.finish();
      }
      listener.accept(results(machine, true));
    }
  }

  private Results results(Environment machine, boolean complete) {
    List<Configuration> configs =
        trials.stream().flatMap(trial -> trial.configs().stream()).toList();
    Results measured =
        new Results(
            label,
            complete,
            machine,
            options,
            configs,
            List.copyOf(steps),
            Ratio.allOf(steps),
            List.of());
    return measured.withFindings(Summary.of(measured));
  }
}
