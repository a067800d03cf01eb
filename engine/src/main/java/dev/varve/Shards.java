package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import dev.varve.internal.store.Combination;
import dev.varve.internal.store.MapKeyspaces;
import dev.varve.internal.store.StoreCopy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Combines stores for {@link Store#combine}, if their typed maps agree. */
final class Shards {
  private Shards() {}

  static StoreCopy.Listing combine(Map<Store, Range> shards, Path directory) {
    List<Combination.Part> parts = new ArrayList<>();
    shards.forEach((store, range) ->
        parts.add(new Combination.Part(store.engineAlone("combine"), Bounds.of(range))));
    List<Set<Entry>> catalogs = new ArrayList<>();
    Runnable check =
        () -> {
          shards.keySet().forEach(store -> catalogs.add(catalogOf(store)));
          requireSameMaps(catalogs);
        };
    check.run();
    // A codec can grow while the rows are copied, so the catalogs are read again afterwards.
    return Combination.write(parts, directory, check);
  }

  /** One catalog describes the rows of all, so rows with other codecs would be misread. */
  private static void requireSameMaps(List<Set<Entry>> catalogs) {
    for (Entry map : catalogs.stream().flatMap(Set::stream).distinct().toList()) {
      if (!catalogs.stream().allMatch(catalog -> catalog.contains(map))) {
        throw new IllegalArgumentException(
            "The map %s differs between the stores, or changed during the call. Open it in each, with the same codecs and indexes"
                .formatted(new String(map.key(), UTF_8)));
      }
    }
  }

  private static Set<Entry> catalogOf(Store store) {
    return store.keyspaceNames().contains(MapKeyspaces.CATALOG)
        ? store
            .keyspace(MapKeyspaces.CATALOG)
            .scan(Range.all(), rows -> rows.collect(toCollection(LinkedHashSet::new)))
        : Set.of();
  }
}
