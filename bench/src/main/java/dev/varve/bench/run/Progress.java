package dev.varve.bench.run;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Says where a run is, in lines like {@code 0:42 [2/10] readrandom: warming up}. */
final class Progress {
  private final Consumer<String> lines;
  private final int steps;
  private final boolean namesConfigs;
  private final long startNanos = System.nanoTime();
  private int stepNumber;
  private String stepName = "";

  Progress(Consumer<String> lines, List<Trial> trials) {
    this.lines = lines;
    this.steps = trials.stream().mapToInt(trial -> trial.steps().size()).sum();
    this.namesConfigs = trials.size() > 1 || trials.getFirst().configs().size() > 1;
  }

  void begin(Step step) {
    stepNumber++;
    stepName = step.name();
  }

  void note(String text) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    lines.accept(
        String.format(
            Locale.ROOT,
            "%d:%02d [%d/%d] %s: %s",
            elapsed.toMinutes(),
            elapsed.toSecondsPart(),
            stepNumber,
            steps,
            stepName,
            text));
  }

  String nameOf(String engine, String config) {
    return namesConfigs ? engine + " " + config : engine;
  }

  void end(List<StepResult> results) {
    note(
        results.stream()
            .map(result ->
                nameOf(result.engine(), result.config())
                    + " "
                    + Figures.format(result.opsPerSec())
                    + " ops/s")
            .collect(joining(", ")));
  }
}
