package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.store.Combination;
import dev.varve.internal.store.MapKeyspaces;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks the stores that {@link Store#combine} is given. */
final class Shards {
  private Shards() {}

  static List<Combination.Part> partsOf(Map<Store, Range> shards) {
    List<Combination.Part> parts = new ArrayList<>();
    shards.forEach((store, range) ->
        parts.add(new Combination.Part(store.engineAlone("combine"), Bounds.of(range))));
    requireSameMaps(shards.keySet().stream().map(Shards::catalogOf).toList());
    return parts;
  }

  /** One catalog describes the rows of all, so rows with other codecs would be misread. */
  private static void requireSameMaps(List<List<Entry>> catalogs) {
    for (Entry map : catalogs.stream().flatMap(List::stream).distinct().toList()) {
      if (!catalogs.stream().allMatch(catalog -> catalog.contains(map))) {
        throw new IllegalArgumentException(
            "The map %s differs between the stores. Open it in each, with the same codecs and indexes"
                .formatted(new String(map.key(), UTF_8)));
      }
    }
  }

  private static List<Entry> catalogOf(Store store) {
    return store.keyspaceNames().contains(MapKeyspaces.CATALOG)
        ? store.keyspace(MapKeyspaces.CATALOG).scan(Range.all(), Stream::toList)
        : List.of();
  }
}
