package dev.varve.bench.model;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import dev.varve.options.Layout;
import java.util.List;
import java.util.Locale;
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
  private static final JsonSerializer<Layout> AS_TEXT =
      (layout, _, _) -> new JsonPrimitive(layout.toString());
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .registerTypeAdapter(Layout.class, AS_TEXT)
          .serializeNulls()
          .setPrettyPrinting()
          .create();

  /** The answer without the question, in snake case. */
  public String toJson() {
    JsonObject byCost = new JsonObject();
    closest.forEach((cost, design) ->
        byCost.add(cost.name().toLowerCase(Locale.ROOT), JSON.toJsonTree(design)));
    JsonObject answer = new JsonObject();
    answer.addProperty("designs_tried", designsTried);
    answer.add("best", JSON.toJsonTree(best));
    answer.add("closest", byCost);
    answer.add("presets", JSON.toJsonTree(presets));
    answer.add("curve", JSON.toJsonTree(curve));
    return JSON.toJson(answer);
  }
}
