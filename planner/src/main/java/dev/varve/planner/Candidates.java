package dev.varve.planner;

import dev.varve.options.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The layouts that the planner tries: the presets, and a grid of tiered tops on leveled bases.
 *
 * <p>The grid has about 2,000 layouts. They are tiered throughout, or have one to four tiered
 * levels over leveled ones, with 2 to 10 runs a level and a last fanout from 1.25 to 128.
 */
final class Candidates {
  /** The names that {@link Layout#parse} knows. */
  static final List<String> PRESETS = List.of("hybrid", "leveled", "universal", "lazy-leveling");

  private static final List<Integer> RUNS = List.of(2, 3, 4, 5, 6, 8, 10);
  private static final List<Integer> MIDDLE_FANOUTS = List.of(4, 6, 8, 12);
  private static final List<Double> LAST_FANOUTS =
      List.of(
          1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 12.0, 16.0, 24.0, 48.0, 128.0);
  private static final int MAX_TIERED_OVER_LEVELED = 4;

  private Candidates() {}

  /** The presets come first, then simpler layouts before others, which settles ties. */
  static List<Layout> layouts() {
    List<String> texts = new ArrayList<>(PRESETS);
    for (String upper : upperLevels()) {
      LAST_FANOUTS.forEach(fanout -> texts.add(upper + "L" + fanout));
    }
    return texts.stream().map(Layout::parse).distinct().toList();
  }

  private static List<String> upperLevels() {
    List<String> uppers = new ArrayList<>();
    for (int runs : RUNS) {
      uppers.add("T%1$s,T%1$s+,".formatted(runs));
    }
    for (int tiered = 1; tiered <= MAX_TIERED_OVER_LEVELED; tiered++) {
      for (int runs : RUNS) {
        String top = ("T" + runs + ",").repeat(tiered);
        MIDDLE_FANOUTS.forEach(fanout -> uppers.add(top + "L" + fanout + "+,"));
      }
    }
    // Levels whose runs each take several arrivals: few runs, for a little more writing.
    Stream.of("T4x2", "T6x3", "T8x2", "T8x4")
        .forEach(level -> uppers.addAll(List.of("T2," + level + "+,", "T4," + level + "+,")));
    return uppers;
  }
}
