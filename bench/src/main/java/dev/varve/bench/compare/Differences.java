package dev.varve.bench.compare;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.varve.bench.report.Results;
import dev.varve.bench.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** How two runs were set up differently, as in {@code threads 1 -> 4}. */
final class Differences {
  private static final Set<String> ALWAYS_DIFFERENT = Set.of("seed", "started_at");

  private Differences() {}

  static List<String> ofOptions(Results before, Results after) {
    return between("", Json.objectOf(before.options()), Json.objectOf(after.options()));
  }

  /** The machine, and the versions of the engines. */
  static List<String> ofEnvironment(Results before, Results after) {
    return between("", Json.objectOf(before.environment()), Json.objectOf(after.environment()));
  }

  private static List<String> between(String prefix, JsonObject before, JsonObject after) {
    List<String> differences = new ArrayList<>();
    for (String name : before.keySet()) {
      JsonElement was = before.get(name);
      JsonElement now = after.get(name);
      // A field that one file lacks is read as null, where the other has an empty list or map.
      boolean isUnset = was.isJsonNull() && Set.of("[]", "{}").contains(String.valueOf(now));
      if (now == null || was.equals(now) || isUnset || ALWAYS_DIFFERENT.contains(name)) {
        continue;
      }
      if (was.isJsonObject() && now.isJsonObject()) {
        differences.addAll(
            between(prefix + name + ".", was.getAsJsonObject(), now.getAsJsonObject()));
      } else {
        differences.add(prefix + name + " " + was + " -> " + now);
      }
    }
    return differences;
  }
}
