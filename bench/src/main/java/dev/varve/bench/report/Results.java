package dev.varve.bench.report;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import dev.varve.bench.suite.RunOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A finished run. Its components, in snake case, are the fields of {@code results.json}. */
public record Results(
    Environment environment, RunOptions options, List<StepResult> steps, List<Ratio> ratios) {
  private static final JsonSerializer<Enum<?>> LOWER_CASE =
      (constant, _, _) -> new JsonPrimitive(constant.name().toLowerCase(Locale.ROOT));
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .registerTypeHierarchyAdapter(Enum.class, LOWER_CASE)
          .disableHtmlEscaping()
          .setPrettyPrinting()
          .create();

  /** Writes {@code results.json} into the folder, and returns its path. */
  public Path writeTo(Path folder) throws IOException {
    return Files.writeString(folder.resolve("results.json"), JSON.toJson(this) + "\n");
  }
}
