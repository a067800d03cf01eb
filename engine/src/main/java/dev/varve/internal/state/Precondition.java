package dev.varve.internal.state;

import dev.varve.internal.entry.WriteBatch;
import java.util.List;

/** What must hold at a batch's place in the order of writes. */
@FunctionalInterface
public interface Precondition {
  Precondition NONE = _ -> true;

  /**
   * Runs under the write lock, on any writer's thread, and perhaps more than once.
   *
   * @param ahead the batches of its group that come before it, and are not in the store yet
   */
  boolean holdsAfter(List<WriteBatch> ahead);
}
