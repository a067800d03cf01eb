package dev.varve.internal.policy;

import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Takes a table down before its level is full, once seeks have spent as much on it as the merge
 * will cost. So the two together cost at most twice what they would with foresight. There is no
 * mode to flap: data only ever moves down, and when the seeks stop, so do the merges.
 */
public final class SeekPolicy {
  /** Enough to bring a keyspace that is no longer written into one run. */
  private static final double ALLOWED_PER_STORED_BYTE = 2;

  /** About what {@code leveled} writes beyond {@code hybrid}, for data of some hundred flushes. */
  private static final double ALLOWED_PER_FLUSHED_BYTE = 3;

  private SeekPolicy() {}

  /**
   * The merge that takes a table down, if it is paid for and within the keyspace's allowance.
   *
   * @param seekBytes what seeks have spent on a table, in bytes of merging
   * @param flushedBytes what the keyspace has flushed since it was opened
   * @param spentBytes the size of the plans that were chosen here in that time
   */
  public static Optional<Plan> choose(
      TreeShape shape,
      long table,
      ToLongFunction<TableInfo> seekBytes,
      long flushedBytes,
      long spentBytes) {
    Tree tree = shape.tree();
    Edit.AddTable place = tree.places().get(table);
    if (place == null || place.level() >= Ladder.LAST_LEVEL) {
      return Optional.empty();
    }
    Plan plan = new Slices(shape).pushDown(place.level(), place.table().range());
    long bytes = Run.bytesOf(plan.tables());
    long paid =
        plan.inputs().stream()
            .filter(input -> plan.isFromSource(input, tree))
            .flatMap(input -> input.tables().stream())
            .mapToLong(seekBytes)
            .sum();
    double allowed =
        ALLOWED_PER_STORED_BYTE * tree.totals().bytes() + ALLOWED_PER_FLUSHED_BYTE * flushedBytes;
    return paid >= bytes && spentBytes + bytes <= allowed ? Optional.of(plan) : Optional.empty();
  }
}
