package dev.varve.bench.model;

import com.google.gson.JsonObject;
import dev.varve.bench.Labels;
import dev.varve.bench.text.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A planner's answer.
 *
 * @param best null if no design fits
 * @param closest if none fits, the design that comes closest to each limit
 * @param presets by name, with the values in the tables
 * @param curve the least writing for each amount of space, within the limits on other costs
 */
public record Advice(
    Planner question,
    int designsTried,
    @Nullable Prediction best,
    Map<Cost, Prediction> closest,
    Map<String, Prediction> presets,
    List<Prediction> curve) {
  /** The answer without the question, in snake case. */
  public String toJson() {
    JsonObject byCost = new JsonObject();
    closest.forEach((cost, design) -> byCost.add(Labels.of(cost), Json.GSON.toJsonTree(design)));
    JsonObject answer = new JsonObject();
    answer.addProperty("designs_tried", designsTried);
    answer.add("best", Json.GSON.toJsonTree(best));
    answer.add("closest", byCost);
    answer.add("presets", Json.GSON.toJsonTree(presets));
    answer.add("curve", Json.GSON.toJsonTree(curve));
    return Json.GSON.toJson(answer);
  }
}
