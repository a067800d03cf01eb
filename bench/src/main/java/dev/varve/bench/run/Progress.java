package dev.varve.bench.run;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Step;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Says where a run is, in lines like {@code 0:42 [2/10] readrandom: warming the caches}. */
final class Progress {
  private final Consumer<String> lines;
  private final int steps;
  private final long startNanos = System.nanoTime();
  private int stepNumber;
  private String stepName = "";

  Progress(Consumer<String> lines, int steps) {
    this.lines = lines;
    this.steps = steps;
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

  void end(List<StepResult> results) {
    note(
        results.stream()
            .map(result -> result.engine() + " " + Figures.format(result.opsPerSec()) + " ops/s")
            .collect(joining(", ")));
  }
}
