package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import com.google.gson.JsonObject;
import dev.varve.bench.Labels;
import dev.varve.bench.text.Json;
import dev.varve.bench.text.TextTable;
import dev.varve.planner.Advice;
import dev.varve.planner.LevelLoad;
import dev.varve.planner.Planner;
import dev.varve.planner.Prediction;
import dev.varve.planner.Profile;
import dev.varve.planner.ValueLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Lays out a planner's answer for a terminal. */
final class AdviceText {
  private static final int CURVE_POINTS = 12;
  private static final int BAR_WIDTH = 30;

  private AdviceText() {}

  /** The answer without the question, in snake case. */
  static String toJson(Advice advice) {
    JsonObject byCost = new JsonObject();
    advice
        .closest()
        .forEach((cost, design) -> byCost.add(Labels.of(cost), Json.GSON.toJsonTree(design)));
    JsonObject answer = new JsonObject();
    answer.addProperty("designs_tried", advice.designsTried());
    answer.add("best", Json.GSON.toJsonTree(advice.best()));
    answer.add("closest", byCost);
    answer.add("presets", Json.GSON.toJsonTree(advice.presets()));
    answer.add("curve", Json.GSON.toJsonTree(advice.curve()));
    return Json.GSON.toJson(answer);
  }

  static String render(Advice advice) {
    StringJoiner text = new StringJoiner("\n");
    text.add(question(advice.question()));
    Prediction best = advice.best();
    if (best == null) {
      text.add(noFit(advice));
    } else {
      text.add(answer(advice, best)).add(levels(best));
    }
    text.add(sideBySide(advice));
    if (advice.curve().size() > 1) {
      text.add(curve(advice));
    }
    return text.toString();
  }

  private static String question(Planner planner) {
    Profile profile = planner.profile();
    return format(
        """
        store    %,d keys of %d + %d bytes, %s raw, %s of memory, write buffers of %s
        traffic  %.0f%% gets, %.0f%% seeks, %.0f%% puts at uniform keys, %s
        """,
        profile.keys(),
        profile.keyBytes(),
        profile.valueBytes(),
        size(profile.dataBytes()),
        size((double) profile.memoryBytes()),
        size((double) profile.writeBufferBytes()),
        100 * planner.mix().gets(),
        100 * planner.mix().seeks(),
        100 * planner.mix().puts(),
        profile.overwrites() == Profile.FOR_EVER
            ? "in the steady state"
            : format("for %.2f times the keys after a load", profile.overwrites()));
  }

  private static String answer(Advice advice, Prediction best) {
    StringBuilder text = new StringBuilder("layout   " + best.design().layout() + "\n");
    ValueLog log = best.design().valueLog();
    if (log != null) {
      text.append("values   separated, at a garbage threshold of " + log.garbageThreshold() + "\n");
    }
    if (advice.designsTried() > 1) {
      text.append(
          format(
              "chosen   of %,d designs, for the least %s",
              advice.designsTried(), advice.question().goal().description()));
      advice
          .question()
          .limits()
          .forEach((cost, limit) -> text.append(", " + cost.description() + " <= " + limit));
      text.append('\n');
    }
    return text.toString();
  }

  private static String noFit(Advice advice) {
    StringBuilder text = new StringBuilder("No layout fits.\n");
    advice
        .closest()
        .forEach((cost, closest) ->
            text.append(
                format(
                    "  %s: the limit is %s, and the closest is %.4g, with %s\n",
                    cost.description(),
                    requireNonNull(advice.question().limits().get(cost)),
                    cost.of(closest),
                    name(closest))));
    return text.toString();
  }

  private static String levels(Prediction prediction) {
    TextTable table = new TextTable(column -> column == 0);
    table.add("level", "size", "runs", "write amp");
    for (LevelLoad level : prediction.levels()) {
      table.add(
          level.shape(),
          size(level.bytes()),
          format("%.1f", level.runs()),
          format("%.2f", level.writeAmp()));
    }
    return table.toString();
  }

  private static String sideBySide(Advice advice) {
    TextTable table = new TextTable(column -> column == 0);
    table.add(
        "", "write", "space", "peak", "cache", "", "get", "get", "get", "seek", "seek", "IO-bound");
    table.add(
        "", "amp", "amp", "space", "amp", "runs", "cmps", "probes", "reads", "cmps", "reads",
        "QPS");
    if (advice.best() != null) {
      addRow(table, "this one", advice.best());
    }
    advice
        .presets()
        .forEach((name, preset) ->
            addRow(table, name + (advice.question().fits(preset) ? "" : " *"), preset));
    boolean allFit = advice.presets().values().stream().allMatch(advice.question()::fits);
    return table + (allFit ? "" : "* beyond a limit\n");
  }

  private static void addRow(TextTable table, String name, Prediction prediction) {
    table.add(
        name,
        format("%.2f", prediction.writeAmp()),
        format("%.2f", prediction.spaceAmp()),
        format("%.2f", prediction.peakSpaceAmp()),
        format("%.4f", prediction.cacheAmp()),
        format("%.1f", prediction.runs()),
        format("%.0f", prediction.comparisonsPerGet()),
        format("%.1f", prediction.probesPerGet()),
        format("%.2f", prediction.readsPerGet()),
        format("%.0f", prediction.comparisonsPerSeek()),
        format("%.2f", prediction.readsPerSeek()),
        format("%,.0f", prediction.ioBoundQps()));
  }

  private static String curve(Advice advice) {
    List<Prediction> points = spread(advice.curve());
    double mostWriting = points.getFirst().writeAmp();
    TextTable table = new TextTable(column -> column == 2 || column == 4);
    table.add("peak space", "write amp", "", "runs", "layout");
    for (Prediction point : points) {
      table.add(
          format("%.2f", point.peakSpaceAmp()),
          format("%.2f", point.writeAmp()),
          "#".repeat((int) Math.ceil(BAR_WIDTH * point.writeAmp() / mostWriting)),
          format("%.1f", point.runs()),
          name(point) + (advice.question().fits(point) ? "" : " *"));
    }
    return "The least writing for each amount of space:\n" + table;
  }

  /** Points at equal ratios of writing, so that the flat end of the curve takes few lines. */
  private static List<Prediction> spread(List<Prediction> curve) {
    double range = curve.getLast().writeAmp() / curve.getFirst().writeAmp();
    double step = Math.pow(range, 1.0 / CURVE_POINTS);
    List<Prediction> points = new ArrayList<>(List.of(curve.getFirst()));
    for (Prediction point : curve.subList(1, curve.size() - 1)) {
      if (point.writeAmp() <= step * points.getLast().writeAmp()) {
        points.add(point);
      }
    }
    points.add(curve.getLast());
    return points;
  }

  private static String name(Prediction prediction) {
    ValueLog log = prediction.design().valueLog();
    return prediction.design().layout()
        + (log == null ? "" : ", garbage " + log.garbageThreshold());
  }

  private static String size(double bytes) {
    int unit = Math.clamp(Math.getExponent(bytes) / 10, 1, 4);
    return format("%.1f %siB", Math.scalb(bytes, -10 * unit), "KMGT".charAt(unit - 1));
  }

  @FormatMethod
  private static String format(String pattern, Object... figures) {
    return String.format(Locale.ROOT, pattern, figures);
  }
}
