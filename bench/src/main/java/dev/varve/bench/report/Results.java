package dev.varve.bench.report;

import com.google.gson.JsonParseException;
import dev.varve.bench.engine.StoreSetUp;
import dev.varve.bench.meter.MachineLoad;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A run, or as much of it as has finished. Its components, in snake case, are the fields of {@code
 * results.json}.
 *
 * @param label the user's own words for the run
 * @param complete false while steps are to come, and so after an interrupt or a failure
 * @param load what else the machine did meanwhile
 * @param options every option that affects the figures, with the suite's defaults filled in
 * @param stores the set-up that each store really had
 * @param steps one entry for each engine, configuration and step
 */
public record Results(
    @Nullable String label,
    boolean complete,
    Environment environment,
    @Nullable MachineLoad load,
    RunOptions options,
    List<Configuration> configs,
    List<Store> stores,
    List<StepResult> steps,
    List<Ratio> ratios,
    List<Finding> findings) {
  /** One engine in one configuration. */
  public record Store(String engine, String config, StoreSetUp setUp) {}

  /** Reads what {@link #toJson} wrote, or throws {@link JsonParseException}. */
  public static Results fromJson(String json) {
    return Json.GSON.fromJson(json, Results.class);
  }

  public String toJson() {
    return Json.GSON.toJson(this) + "\n";
  }

  public Results withFindings(List<Finding> findings) {
    return new Results(
        label, complete, environment, load, options, configs, stores, steps, ratios, findings);
  }

  /** Why the machine was too busy for the figures to be trusted, or null. */
  public @Nullable String busy() {
    return load == null ? null : load.busy();
  }

  /** Each engine with each step that it could not run, once the run is complete. */
  List<String> unable() {
    List<String> lines = new ArrayList<>();
    for (Trial trial : complete ? options.trials() : List.<Trial>of()) {
      for (Step step : trial.steps()) {
        trial.engines().stream()
            .filter(engine -> trial.takesPart(engine, step))
            .filter(engine ->
                trial.configs().stream()
                    .allMatch(it -> find(engine, it.name(), step.name()).isEmpty()))
            .forEach(engine -> lines.add(engine + " cannot run " + step.name()));
      }
    }
    return lines.stream().distinct().toList();
  }

  /** Whether more pairs of a step could still decide something. */
  public boolean isUndecided(String config, String step) {
    BiPredicate<String, String> isMeant = (c, s) -> c.equals(config) && s.equals(step);
    return ratios.stream()
            .anyMatch(
                it -> it.verdict() == Verdict.UNDECIDED && isMeant.test(it.config(), it.step()))
        || findings.stream()
            .anyMatch(
                it -> it.verdict() == Verdict.UNDECIDED && isMeant.test(it.config(), it.step()));
  }

  public Optional<StepResult> find(String engine, String config, String step) {
    return steps.stream()
        .filter(result ->
            result.engine().equals(engine)
                && result.config().equals(config)
                && result.step().equals(step))
        .findFirst();
  }
}
