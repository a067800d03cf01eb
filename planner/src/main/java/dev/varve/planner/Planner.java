package dev.varve.planner;

import static java.util.Comparator.comparingDouble;

import dev.varve.options.Layout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the design that costs least in one way, under limits on the others. */
public record Planner(
    Profile profile, Mix mix, Machine machine, Cost goal, Map<Cost, Double> limits) {
  /** The garbage thresholds worth trying. */
  public static final List<Double> GARBAGE_THRESHOLDS =
      List.of(0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5);

  /**
   * Tries every candidate layout.
   *
   * @param valueLogs the ways to separate values; with none, they stay in the tables
   */
  public Advice search(List<ValueLog> valueLogs) {
    return advise(Candidates.layouts(), valueLogs);
  }

  /** As {@link #search}, for one layout. */
  public Advice assess(Layout layout, List<ValueLog> valueLogs) {
    return advise(List.of(layout), valueLogs);
  }

  public Prediction predict(Design design) {
    return Prediction.of(profile, design, mix, machine);
  }

  private Advice advise(List<Layout> layouts, List<ValueLog> valueLogs) {
    List<Prediction> all =
        layouts.stream().flatMap(layout -> designs(layout, valueLogs)).map(this::predict).toList();
    Prediction best = within(all).min(by(goal).thenComparing(by(Cost.WRITE))).orElse(null);

    Map<Cost, Prediction> closest = new EnumMap<>(Cost.class);
    if (best == null) {
      for (Cost cost : limits.keySet()) {
        Prediction leastOfAll = all.stream().min(by(cost)).orElseThrow();
        closest.put(cost, within(all, cost).min(by(cost)).orElse(leastOfAll));
      }
    }
    Map<String, Prediction> presets = new LinkedHashMap<>();
    Candidates.PRESETS.forEach(name -> presets.put(name, predict(Design.of(Layout.parse(name)))));
    return new Advice(this, all.size(), best, closest, presets, curve(all));
  }

  private static Stream<Design> designs(Layout layout, List<ValueLog> valueLogs) {
    return valueLogs.isEmpty()
        ? Stream.of(Design.of(layout))
        : valueLogs.stream().map(valueLog -> new Design(layout, valueLog));
  }

  /** The designs that no other beats in both space and writing, by rising space. */
  private List<Prediction> curve(List<Prediction> all) {
    List<Prediction> curve = new ArrayList<>();
    for (Prediction candidate :
        within(all, Cost.SPACE, Cost.WRITE)
            .sorted(by(Cost.SPACE).thenComparing(by(Cost.WRITE)))
            .toList()) {
      if (curve.isEmpty() || candidate.writeAmp() < curve.getLast().writeAmp()) {
        curve.add(candidate);
      }
    }
    return curve;
  }

  /** Whether a prediction keeps to the limits, apart from those on the waived costs. */
  public boolean fits(Prediction prediction, Cost... waived) {
    return limits.entrySet().stream()
        .filter(limit -> !List.of(waived).contains(limit.getKey()))
        .allMatch(limit -> limit.getKey().of(prediction) <= limit.getValue());
  }

  private Stream<Prediction> within(List<Prediction> predictions, Cost... waived) {
    return predictions.stream().filter(prediction -> fits(prediction, waived));
  }

  private static Comparator<Prediction> by(Cost cost) {
    return comparingDouble(cost::of);
  }
}
