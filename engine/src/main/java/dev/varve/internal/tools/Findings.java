package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.KeyRange;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Gathers the damage that a salvage meets, and the key ranges that may be wrong because of it. */
final class Findings {
  private final Set<String> damage = new LinkedHashSet<>();
  private final Set<SalvageReport.Doubt> doubts = new LinkedHashSet<>();
  private @Nullable Path spoilsAll;

  void damage(CorruptionException what) {
    damage.add(String.valueOf(what.getMessage()));
  }

  /** Notes damage that may have cost any write to any keyspace. */
  void damageToAll(CorruptionException what) {
    damage(what);
    spoilsAll = spoilsAll == null ? what.file() : spoilsAll;
  }

  void doubt(String keyspace, KeyRange keys, SalvageReport.Fate fate, Path file) {
    if (!keys.isEmpty()) {
      doubts.add(new SalvageReport.Doubt(keyspace, keys, fate, file));
    }
  }

  SalvageReport report(SortedMap<String, Long> keysByKeyspace, boolean mayLackKeyspaces) {
    Path file = spoilsAll;
    if (file != null) {
      doubts.clear(); // Any key may be affected, so the narrower ranges say nothing.
      keysByKeyspace
          .keySet()
          .forEach(name -> doubt(name, KeyRange.ALL, SalvageReport.Fate.POSSIBLY_STALE, file));
    }
    return new SalvageReport(
        keysByKeyspace,
        List.copyOf(damage),
        doubts.stream()
            .sorted(
                Comparator.comparing(SalvageReport.Doubt::keyspace)
                    .thenComparing(doubt -> doubt.keys().start()))
            .toList(),
        mayLackKeyspaces);
  }
}
