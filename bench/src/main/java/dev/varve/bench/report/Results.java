package dev.varve.bench.report;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import dev.varve.bench.Labels;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import java.util.Arrays;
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
  private static final JsonSerializer<Enum<?>> TO_LABEL =
      (constant, _, _) -> new JsonPrimitive(Labels.of(constant));
  private static final JsonDeserializer<Enum<?>> FROM_LABEL =
      (json, type, _) ->
          Arrays.stream(((Class<?>) type).getEnumConstants())
              .<Enum<?>>map(constant -> (Enum<?>) constant)
              .filter(constant -> Labels.of(constant).equals(json.getAsString()))
              .findFirst()
              .orElseThrow(() -> new JsonParseException("unknown name " + json));
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .registerTypeHierarchyAdapter(Enum.class, TO_LABEL)
          .registerTypeHierarchyAdapter(Enum.class, FROM_LABEL)
          .serializeNulls()
          .disableHtmlEscaping()
          .setPrettyPrinting()
          .create();

  /** Reads what {@link #toJson} wrote, or throws {@link JsonParseException}. */
  public static Results fromJson(String json) {
    return JSON.fromJson(json, Results.class);
  }

  public String toJson() {
    return JSON.toJson(this) + "\n";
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
