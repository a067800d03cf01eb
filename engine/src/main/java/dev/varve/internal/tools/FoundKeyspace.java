package dev.varve.internal.tools;

import dev.varve.internal.entry.KeyRange;
import dev.varve.options.KeyspaceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What is left of one keyspace.
 *
 * @param merger its name, or empty
 * @param logIds the ids under which the logs may have writes to it
 */
record FoundKeyspace(
    String name,
    String merger,
    KeyspaceOptions options,
    List<FoundTable> tables,
    Set<Integer> logIds) {
  FoundKeyspace(String name, String merger, KeyspaceOptions options) {
    this(name, merger, options, new ArrayList<>(), new TreeSet<>());
  }

  /**
   * Whether a damaged range may now give wrong values, or only lack rows. Losing a row uncovers any
   * older version of it, and leaves newer operands without their base.
   */
  SalvageReport.Fate fateOf(KeyRange keys, FoundTable damaged) {
    boolean mayUncover =
        !merger.isEmpty()
            || damaged.mayHideOwnRows()
            || tables.stream()
                .anyMatch(other ->
                    !other.path().equals(damaged.path())
                        && other.range().overlaps(keys)
                        && other.minSequence() <= damaged.maxSequence());
    return mayUncover ? SalvageReport.Fate.POSSIBLY_STALE : SalvageReport.Fate.LOST;
  }
}
