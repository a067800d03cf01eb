package dev.varve.bench.report;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.varve.bench.text.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a run's steps or findings as tab-separated lines, under the names of the JSON fields. */
final class TsvReport {
  private static final String MISSING = "NA";
  private static final MathContext SIGNIFICANT_DIGITS = new MathContext(6);
  private static final Pattern NEEDS_ESCAPE = Pattern.compile("[\\\\\\p{Cc}\\p{Zl}\\p{Zp}]");

  /** A spreadsheet would compute such a cell, or strip its quotes and then compute it. */
  private static final Pattern LOOKS_LIKE_FORMULA = Pattern.compile("\\h*[=+\\-@\"']");

  /** Fields that have no column, even where they are null. */
  private static final Set<String> OPTIONAL_LISTS_AND_OBJECTS =
      Set.of("shape", "searches", "slice_cpu_us_per_op", "slice_p999_us");

  private TsvReport() {}

  /** {@code report.tsv}: a line for each step of each store. */
  static String render(Results results) {
    JsonObject run = Json.objectOf(results);
    List<Map<String, JsonElement>> rows = new ArrayList<>();
    run.getAsJsonArray("steps").forEach(step -> rows.add(row(run, step.getAsJsonObject())));
    return lines(List.of("label", "suite", "config", "step", "engine"), rows);
  }

  /** {@code findings.tsv}: a line for each finding, which ends with each engine's figure. */
  static String renderFindings(Results results) {
    JsonObject run = Json.objectOf(results);
    return lines(
        List.of(
            "config", "measure", "ratio", "ratio_min", "ratio_max", "reference", "met", "verdict"),
        run.getAsJsonArray("findings").asList().stream()
            .map(finding -> rowOfFinding(finding.getAsJsonObject()))
            .toList());
  }

  private static Map<String, JsonElement> rowOfFinding(JsonObject finding) {
    Map<String, JsonElement> row = new LinkedHashMap<>(finding.asMap());
    row.keySet().removeAll(Set.of("figures", "step", "kind"));
    if (finding.get("ratio") instanceof JsonObject ratio) {
      row.put("ratio", ratio.get("value"));
      row.put("ratio_min", ratio.get("min"));
      row.put("ratio_max", ratio.get("max"));
    }
    finding
        .getAsJsonObject("figures")
        .asMap()
        .forEach((engine, figure) -> row.put(engine, figure.getAsJsonObject().get("value")));
    return row;
  }

  private static String lines(List<String> firstColumns, List<Map<String, JsonElement>> rows) {
    Set<String> columns = new LinkedHashSet<>(firstColumns);
    rows.forEach(row -> columns.addAll(row.keySet()));

    StringBuilder text = new StringBuilder(String.join("\t", columns)).append('\n');
    for (Map<String, JsonElement> row : rows) {
      text.append(
          columns.stream()
              .map(column -> cell(row.getOrDefault(column, JsonNull.INSTANCE)))
              .collect(joining("\t", "", "\n")));
    }
    return text.toString();
  }

  private static Map<String, JsonElement> row(JsonObject run, JsonObject step) {
    Map<String, JsonElement> row = new LinkedHashMap<>();
    row.put("label", run.get("label"));
    row.put("suite", run.getAsJsonObject("options").get("suite"));
    step.asMap().forEach(row::put);
    row.keySet().removeAll(OPTIONAL_LISTS_AND_OBJECTS);
    row.values().removeIf(value -> value.isJsonArray() || value.isJsonObject());

    Map<String, JsonElement> ratio = ratioOf(run, step, /* ofVersions= */ false);
    for (String figure : List.of("median", "min", "max")) {
      row.put("varve_ratio_" + figure, ratio.getOrDefault(figure, JsonNull.INSTANCE));
    }
    row.putAll(step.getAsJsonObject("totals").asMap());
    step.getAsJsonObject("per_op").asMap().forEach((name, n) -> row.put(name + "_per_op", n));
    if (step.get("searches") instanceof JsonObject searches) {
      row.putAll(searches.asMap());
    }
    row.put("varve_verdict", ratio.getOrDefault("verdict", JsonNull.INSTANCE));
    Map<String, JsonElement> version = ratioOf(run, step, /* ofVersions= */ true);
    row.put("relative_qps", version.getOrDefault("median", JsonNull.INSTANCE));
    row.put("relative_verdict", version.getOrDefault("verdict", JsonNull.INSTANCE));
    return row;
  }

  /** A version's rate over the first version's, or Varve's over a peer's. It may be empty. */
  private static Map<String, JsonElement> ratioOf(
      JsonObject run, JsonObject step, boolean ofVersions) {
    return run.getAsJsonArray("ratios").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(ratio -> ratio.get("moves").isJsonArray() == ofVersions)
        .filter(ratio -> ofVersions || ratio.get("engine").getAsString().startsWith("varve"))
        .filter(ratio -> ratio.get(ofVersions ? "engine" : "peer").equals(step.get("engine")))
        .filter(ratio -> ratio.get("config").equals(step.get("config")))
        .filter(ratio -> ratio.get("step").equals(step.get("step")))
        .findFirst()
        .map(JsonObject::asMap)
        .orElse(Map.of());
  }

  private static String cell(JsonElement value) {
    if (value.isJsonNull()) {
      return MISSING;
    }
    return value.getAsJsonPrimitive().isNumber()
        ? number(value.getAsBigDecimal())
        : text(value.getAsString());
  }

  /** Counts keep all their digits. */
  private static String number(BigDecimal value) {
    BigDecimal exact = value.stripTrailingZeros();
    return (exact.scale() <= 0 ? exact : exact.round(SIGNIFICANT_DIGITS)).toPlainString();
  }

  private static String text(String value) {
    String escaped =
        NEEDS_ESCAPE
            .matcher(value)
            .replaceAll(found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
    return LOOKS_LIKE_FORMULA.matcher(escaped).lookingAt() ? "'" + escaped : escaped;
  }

  private static String escape(char character) {
    return switch (character) {
      case '\\' -> "\\\\";
      case '\t' -> "\\t";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      default -> "\\u%04x".formatted((int) character);
    };
  }
}
