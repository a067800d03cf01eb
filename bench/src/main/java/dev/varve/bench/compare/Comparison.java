package dev.varve.bench.compare;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A version against the base, in every step that both have. */
public final class Comparison {
  final Version next;

  /** A quick run is too short to know its own noise, so all of it is undecided. */
  final boolean isQuick;

  /** By the base's names, and in its order. */
  final Map<StepName, Change> changes = new LinkedHashMap<>();

  /**
   * Compares the steps of these engines, or of all if none is named.
   *
   * @param threshold the share of its rate that a step may lose
   * @throws IllegalArgumentException if the two have no step in common
   */
  public Comparison(Version base, Version next, List<String> engines, double threshold) {
    this.next = next;
    if (base.first().options().suite() != next.first().options().suite()) {
      throw new IllegalArgumentException(
          base.name() + " and " + next.name() + " are runs of different suites");
    }
    isQuick = base.first().options().quick() || next.first().options().quick();
    for (StepName key : base.keys()) {
      List<StepResult> before = base.results(key);
      List<StepResult> after = next.results(counterpart(key, base));
      if ((engines.isEmpty()
              || engines.stream().anyMatch(EngineName.parse(key.engine())::answersTo))
          && !after.isEmpty()) {
        Optional<Double> margin =
            Noise.of(before).flatMap(noise -> Noise.of(after).map(noise::marginBeside));
        changes.put(key, Change.of(before, after, isQuick ? null : margin.orElse(null), threshold));
      }
    }
    if (changes.isEmpty()) {
      throw new IllegalArgumentException(
          base.name() + " and " + next.name() + " have no step in common");
    }
  }

  /** Whether a run of the new version failed or was stopped, and so may hide a regression. */
  public boolean isUnfinished() {
    return next.runs().stream().anyMatch(run -> !run.complete());
  }

  public long regressions() {
    return count(Change.Outcome.REGRESSION);
  }

  long count(Change.Outcome verdict) {
    return changes.values().stream().filter(it -> it.verdict() == verdict).count();
  }

  public JsonObject toJson() {
    JsonArray steps = new JsonArray();
    changes.forEach((name, change) -> {
      JsonObject step = Json.objectOf(name);
      step.asMap().putAll(Json.objectOf(change).asMap());
      steps.add(step);
    });
    JsonObject result = new JsonObject();
    result.addProperty("new", next.name());
    result.addProperty("unfinished", isUnfinished());
    result.add("steps", steps);
    return result;
  }

  /**
   * The new run's step that corresponds to a step of the base. If each run has one configuration,
   * its name is ignored: it describes the set-up, which may be the very thing being compared.
   */
  private StepName counterpart(StepName key, Version base) {
    boolean lone = base.first().configs().size() == 1 && next.first().configs().size() == 1;
    return lone
        ? new StepName(key.engine(), next.first().configs().getFirst().name(), key.step())
        : key;
  }
}
