package dev.varve.bench.engine;

import dev.varve.bench.Labels;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a store really runs.
 *
 * @param layout the shape of its files, in the engine's own words
 * @param compactionThreads how many compactions it runs at once beside clients
 * @param options all of the engine's own that are in effect
 * @param leftOut the options and settings that were asked for, and that it lacks
 */
public record StoreSetUp(
    String layout, int compactionThreads, Map<String, String> options, List<String> leftOut) {
  /**
   * Returns a copy that also lists as left out each of these options that is not in effect. A name
   * with a dot refers to a part of an option.
   */
  public StoreSetUp checking(Set<String> asked) {
    Stream<String> absent =
        asked.stream().filter(name -> !options.containsKey(Labels.groupOf(name)));
    return new StoreSetUp(
        layout,
        compactionThreads,
        options,
        Stream.concat(leftOut.stream(), absent).distinct().toList());
  }
}
