package dev.varve.bench.report;

import com.google.gson.JsonParseException;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.text.Json;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run, or as much of it as has finished. Its components, in snake case, are the fields of {@code
 * results.json}.
 *
 * @param label the user's own words for the run
 * @param complete false while steps are to come, and so after an interrupt or a failure
 */
public record Results(
    @Nullable String label,
    boolean complete,
    Environment environment,
    RunOptions options,
    List<Configuration> configs,
    List<StepResult> steps,
    List<Ratio> ratios,
    List<Finding> findings) {
  /** Reads what {@link #toJson} wrote, or throws {@link JsonParseException}. */
  public static Results fromJson(String json) {
    return Json.GSON.fromJson(json, Results.class);
  }

  public String toJson() {
    return Json.GSON.toJson(this) + "\n";
  }

  public Results withFindings(List<Finding> findings) {
    return new Results(label, complete, environment, options, configs, steps, ratios, findings);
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
