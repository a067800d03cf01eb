package dev.varve.internal.tools;

import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.version.TableInfo;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A table to be salvaged.
 *
 * @param file null if it is missing
 * @param info what the manifest or else its own summary says; null if both are lost
 * @param rangeDeletes null if they are lost
 */
record FoundTable(
    Path path,
    @Nullable SalvageFile file,
    @Nullable TableInfo info,
    @Nullable Fragments rangeDeletes) {
  KeyRange range() {
    return info == null ? KeyRange.ALL : info.range();
  }

  long sequenceShift() {
    return info == null ? 0 : info.sequenceShift();
  }

  long maxSequence() {
    return info == null ? Limits.MAX_SEQUENCE : info.maxSequence();
  }

  long minSequence() {
    return info == null ? 0 : info.properties().minSequence() + info.sequenceShift();
  }

  /** Whether some key may have more than one version in it, or a range delete. */
  boolean mayHideOwnRows() {
    return info == null || info.properties().shadowed() + info.properties().rangeDeletes() > 0;
  }

  boolean hasRows(long count) {
    return info != null && info.properties().entries() == count;
  }
}
