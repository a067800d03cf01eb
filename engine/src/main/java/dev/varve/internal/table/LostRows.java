package dev.varve.internal.table;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.TableInfo;
import java.util.List;
import java.util.OptionalLong;

/**
 * The rows of a damaged table that cannot be read.
 *
 * @param ranges in key order; any key in them may have had a row
 * @param keys an upper bound on the number of lost keys
 * @param digest the sum of the lost keys' hashes, if the table's summary allows computing it
 */
public record LostRows(List<KeyRange> ranges, long keys, OptionalLong digest) {
  public static LostRows allOf(TableInfo table) {
    return new LostRows(List.of(table.range()), table.properties().entries(), OptionalLong.empty());
  }
}
