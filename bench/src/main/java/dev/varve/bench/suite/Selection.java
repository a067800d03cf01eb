package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineName;
import java.util.List;
import java.util.stream.Stream;

/** Narrows a suite's trials to the configurations, engines and steps that the user named. */
record Selection(List<String> configs, List<String> engines, List<String> steps) {
  /** Throws {@link IllegalArgumentException} for an unknown name, or if nothing is left. */
  List<Trial> apply(List<Trial> trials) {
    checkKnown(
        "configuration",
        configs,
        trials.stream()
            .flatMap(trial -> trial.configs().stream())
            .flatMap(config -> namesOf(config.name())));
    checkKnown(
        "step",
        steps,
        trials.stream()
            .flatMap(trial -> trial.steps().stream())
            .flatMap(step -> namesOf(step.name())));
    List<Trial> chosen =
        trials.stream()
            .filter(trial -> trial.steps().stream().anyMatch(this::isChosen))
            .map(trial -> narrow(engines.isEmpty() ? trial : trial.withGuests(List.of())))
            .filter(trial -> !trial.configs().isEmpty())
            .toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException(
          "none of the --configs runs any of the --steps on any of the --engines");
    }
    return chosen;
  }

  private Trial narrow(Trial trial) {
    List<Configuration> kept =
        trial.configs().stream()
            .filter(config -> isAmong(configs, config.name()))
            .map(config -> narrow(config, trial))
            .filter(config -> !config.engines().isEmpty())
            .toList();
    List<String> present = kept.stream().flatMap(config -> config.engines().stream()).toList();
    return trial.narrowedTo(
        kept,
        trial.steps().stream()
            .filter(step -> isChosen(step) || isNeeded(step, trial))
            .filter(step -> present.stream().anyMatch(it -> trial.takesPart(it, step)))
            .map(this::onceUnlessChosen)
            .toList());
  }

  /**
   * Chooses a configuration's engines. An engine that the user named joins every configuration,
   * except one that exists for a single engine of another kind.
   */
  private Configuration narrow(Configuration config, Trial trial) {
    List<String> usual = config.engines();
    if (!engines.isEmpty()) {
      return config.on(
          engines.stream()
              .filter(engine -> usual.size() > 1 || usual.contains(EngineName.parse(engine).kind()))
              .toList());
    }
    Trial.Guests guests = trial.guests();
    boolean needsGuests = trial.steps().stream().filter(this::isChosen).anyMatch(guests::join);
    return config.on(
        usual.stream()
            .filter(engine -> needsGuests || !guests.engines().contains(engine))
            .toList());
  }

  private boolean isChosen(Step step) {
    return isAmong(steps, step.name());
  }

  /**
   * Whether a step must run because a chosen one depends on it. Every step needs the latest load
   * before it, and a paced step also needs the step that sets its rate. In a staged trial (those of
   * {@code service}, {@code io-efficiency} and parts of {@code speed}) it also needs the steps that
   * have shaped the tree since that load. Elsewhere it reads the store as loaded.
   */
  private boolean isNeeded(Step step, Trial trial) {
    boolean shapesTree =
        step instanceof Step.Load
            || (trial.isStaged()
                && !(step instanceof Step.Sliced || step instanceof Step.TimedWrite));
    return trial.steps().stream()
        .skip(trial.steps().indexOf(step) + 1L)
        .takeWhile(later -> !(later instanceof Step.Load))
        .filter(this::isChosen)
        .anyMatch(later ->
            shapesTree
                || (later instanceof Step.Paced paced && paced.rateStep().equals(step.name())));
  }

  private Step onceUnlessChosen(Step step) {
    return step instanceof Step.Load load && !isChosen(load)
        ? new Step.Load(load.name(), load.workload(), 1)
        : step;
  }

  private static boolean isAmong(List<String> chosen, String name) {
    return chosen.isEmpty() || namesOf(name).anyMatch(chosen::contains);
  }

  /** {@code pq} stands for both {@code pq.1} and {@code pq.n}. */
  private static Stream<String> namesOf(String name) {
    return Stream.of(Labels.groupOf(name), name);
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
