package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tables that have left and joined one run. A table that moves appears in the changes of both.
 */
public record RunChange(int level, long run, List<TableInfo> removed, List<TableInfo> added) {
  /** The least range that holds them all. */
  public KeyRange range() {
    return Stream.concat(removed.stream(), added.stream())
        .map(TableInfo::range)
        .reduce(KeyRange::span)
        .orElseThrow();
  }
}
