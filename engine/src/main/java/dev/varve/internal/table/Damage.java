package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.version.Tree;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a damaged table or blob file.
 *
 * @param lost the rows of a table that cannot be read; null until a job has looked
 * @param checkedIn the keyspace's tree at the last check, which found lost rows still visible
 * @param untilSequence another check may succeed once all readers have passed this
 */
public record Damage(
    CorruptionException cause,
    @Nullable LostRows lost,
    @Nullable Tree checkedIn,
    long untilSequence) {
  /** Whether a job should look again, given the last write that all readers see. */
  @SuppressWarnings("ReferenceEquality")
  public boolean needsCheck(Tree tree, long seenByAll) {
    return checkedIn != tree || (untilSequence != Long.MAX_VALUE && untilSequence <= seenByAll);
  }
}
