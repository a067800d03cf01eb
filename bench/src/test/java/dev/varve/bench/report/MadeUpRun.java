package dev.varve.bench.report;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.varve.bench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Builds results with chosen figures, for the tests of what reads them. */
public final class MadeUpRun {
  private static final String RUN =
      """
      {"complete": true, "configs": [], "stores": [], "steps": [], "ratios": [], "findings": [],
       "environment": {"cpu": "some CPU", "cores": 2, "engines": {"varve": {"version": "1"}}},
       "options": {"suite": "sequence", "setup": "cached", "threads": 1, "seed": 7,
                   "engine_options": {}}}
      """;
  private static final String CONFIG =
      """
      {"data": {"keys": 1000, "key_bytes": 20, "value_bytes": 400},
       "settings": {"cache_bytes": 1000000, "write_buffer_bytes": 8000000, "layout": "hybrid"}}
      """;
  private static final String STEP =
      """
      {"threads": 1, "ops": 1234567, "seconds": 2, "cpu_us_per_op": 3.14159265,
       "p50_us": 2, "p99_us": 9, "max_us": 900, "write_amplification": 4, "space_amplification": 1.1,
       "totals": {"user_write_bytes": 5000, "device_read_requests": null},
       "per_op": {"device_read_requests": null},
       "shape": {"levels": [{"level": 6, "runs": 1, "files": 3, "bytes": 4096}], "blob_bytes": 2048},
       "interval_seconds": 1, "interval_ops_per_sec": []}
      """;

  private final JsonObject run = parse(RUN);
  private JsonObject step = new JsonObject();
  private String config = "";

  public MadeUpRun(String firstConfig) {
    config(firstConfig);
  }

  /** Starts the configuration that further steps belong to. */
  public MadeUpRun config(String name) {
    config = name;
    JsonObject added = parse(CONFIG);
    added.addProperty("name", name);
    run.getAsJsonArray("configs").add(added);
    return this;
  }

  /** Adds a step with these rates in its slices, which are also its intervals if it has several. */
  public MadeUpRun step(String engine, String name, double... slices) {
    step = parse(STEP);
    run.getAsJsonArray("steps").add(step);
    return with("engine", engine)
        .with("config", config)
        .with("step", name)
        .with("ops_per_sec", Arrays.stream(slices).average().orElseThrow())
        .with("slice_ops_per_sec", slices)
        .with("interval_ops_per_sec", slices);
  }

  /** Sets a field of the latest step, named as in {@code totals.stall_seconds}. */
  public MadeUpRun with(String field, Object value) {
    set(step, field, value);
    return this;
  }

  /** Gives the latest step the same CPU per operation in two slices. */
  public MadeUpRun cpu(double micros) {
    return with("cpu_us_per_op", micros).with("slice_cpu_us_per_op", List.of(micros, micros));
  }

  /** Sets a field of the run, named as in {@code options.threads}. */
  public MadeUpRun having(String field, Object value) {
    set(run, field, value);
    return this;
  }

  public Results results() {
    Results bare = Results.fromJson(run.toString());
    run.add("ratios", Json.GSON.toJsonTree(Ratio.allOf(bare.steps(), !bare.options().quick())));
    return Results.fromJson(run.toString());
  }

  /** Writes what {@code --out} would hold, and returns the folder. */
  public Path writeTo(Path folder) throws IOException {
    new ResultFolder(Files.createDirectories(folder)).write(results());
    return folder;
  }

  private static void set(JsonObject root, String field, Object value) {
    List<String> path = List.of(field.split("\\.", -1));
    JsonObject parent = path.size() == 1 ? root : root.getAsJsonObject(path.getFirst());
    parent.add(path.getLast(), new Gson().toJsonTree(value));
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }
}
