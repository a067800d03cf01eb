package dev.varve.bench.suite;

import dev.varve.bench.engine.EngineKind;
import java.util.List;
import java.util.stream.Stream;

/** Narrows a suite's trials to the configurations, engines and steps that the user named. */
record Selection(List<String> configs, List<EngineKind> engines, List<String> steps) {
  /** Throws {@link IllegalArgumentException} for an unknown name, or if nothing is left. */
  List<Trial> apply(List<Trial> trials) {
    checkKnown(
        "configuration",
        configs,
        trials.stream().flatMap(trial -> trial.configs().stream()).map(Configuration::name));
    checkKnown(
        "engine",
        engines.stream().map(EngineKind::label).toList(),
        trials.stream().flatMap(trial -> trial.engines().stream()).map(EngineKind::label));
    checkKnown(
        "step",
        steps,
        trials.stream().flatMap(trial -> trial.steps().stream()).flatMap(Selection::namesOf));
    List<Trial> chosen =
        trials.stream().map(this::narrow).filter(trial -> !trial.configs().isEmpty()).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("none of the --configs runs on any of the --engines");
    }
    return chosen;
  }

  private Trial narrow(Trial trial) {
    return new Trial(
        trial.configs().stream()
            .filter(config -> configs.isEmpty() || configs.contains(config.name()))
            .map(this::narrow)
            .filter(config -> !config.engines().isEmpty())
            .toList(),
        trial.steps().stream().filter(step -> isChosen(step) || isNeeded(step, trial)).toList(),
        trial.cacheWarmer(),
        trial.hasBaseline());
  }

  private Configuration narrow(Configuration config) {
    return config.on(
        config.engines().stream()
            .filter(engine -> engines.isEmpty() || engines.contains(engine))
            .toArray(EngineKind[]::new));
  }

  private boolean isChosen(Step step) {
    return steps.isEmpty() || namesOf(step).anyMatch(steps::contains);
  }

  /**
   * All steps need the load's rows, and a paced one the step that sets its rate. Reads beside a
   * baseline are named for the tree that the steps before them leave.
   */
  private boolean isNeeded(Step step, Trial trial) {
    boolean precedesChosen =
        trial.steps().stream().dropWhile(other -> !other.equals(step)).anyMatch(this::isChosen);
    return step instanceof Step.Load
        || (trial.hasBaseline() && precedesChosen && !(step instanceof Step.Sliced))
        || trial.steps().stream()
            .filter(this::isChosen)
            .anyMatch(
                other -> other instanceof Step.Paced paced && paced.rateStep().equals(step.name()));
  }

  /** {@code pq} stands for both {@code pq.1} and {@code pq.n}. */
  private static Stream<String> namesOf(Step step) {
    return Stream.of(step.name().replaceFirst("\\..*", ""), step.name());
  }

  private static void checkKnown(String kind, List<String> names, Stream<String> allNames) {
    List<String> known = allNames.distinct().toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "the suite has no %s '%s'; it has %s".formatted(kind, name, String.join(", ", known)));
      }
    }
  }
}
