package dev.varve.blackbox;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A run of {@code varve bench} at a tiny size, and the results that it left. */
record BenchRun(String out, String err, JsonObject results) {
  static final String COMMAND =
      "bench --jvm-option=" + String.join(" --jvm-option=", QuickStart.OPTIONS) + " --out out ";

  /** Tiny runs decide nothing, so more pairs would only take time. */
  private static final String ONCE = " --extend 1";

  static BenchRun of(Cli varve, Path folder, String arguments) throws Exception {
    Cli.Result run =
        varve.run(
            (COMMAND + arguments + ONCE + (arguments.contains("--pairs") ? "" : " --pairs 1"))
                .split(" "));
    return new BenchRun(run.succeeds(), run.err(), resultsIn(folder));
  }

  static JsonObject resultsIn(Path folder) throws IOException {
    return JsonParser.parseString(Files.readString(folder.resolve("out/results.json")))
        .getAsJsonObject();
  }

  List<JsonObject> list(String name) {
    return results.getAsJsonArray(name).asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  List<JsonObject> steps(String engine, String config) {
    return list("steps").stream()
        .filter(step -> text(step, "engine").equals(engine) && text(step, "config").equals(config))
        .toList();
  }

  List<String> stepNames(String engine, String config) {
    return steps(engine, config).stream().map(step -> text(step, "step")).toList();
  }

  JsonObject step(String engine, String config, String name) {
    return steps(engine, config).get(stepNames(engine, config).indexOf(name));
  }

  JsonObject finding(String config, String measure) {
    return list("findings").stream()
        .filter(finding ->
            text(finding, "config").equals(config) && text(finding, "measure").equals(measure))
        .findFirst()
        .orElseThrow();
  }

  /** Follows a path like {@code totals.cpu_seconds}. */
  static JsonElement at(JsonElement root, String path) {
    JsonElement element = root;
    for (String name : path.split("\\.", -1)) {
      element = element.getAsJsonObject().get(name);
    }
    return element;
  }

  static String text(JsonElement root, String path) {
    return at(root, path).getAsString();
  }

  static double number(JsonElement root, String path) {
    return at(root, path).getAsDouble();
  }
}
