package dev.varve.internal.policy;

import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Merges a table down before its level is full, once the extra work that it causes seeks equals the
 * cost of the merge. Seeks and merge together then cost at most twice the optimum. The policy
 * cannot oscillate: data only moves down, and the merges stop when the seeks do.
 */
public final class SeekPolicy {
  /**
   * These merges may write this multiple of the stored bytes, which is enough to bring a keyspace
   * that is no longer written into one run.
   */
  private static final double ALLOWED_PER_STORED_BYTE = 2;

  /**
   * They may also write this multiple of the flushed bytes. It is about what {@code leveled} writes
   * beyond {@code hybrid}, for data of a few hundred flushes.
   */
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
