package dev.varve.internal.policy;

import dev.varve.internal.entry.Key;
import java.util.ArrayDeque;
import java.util.List;

/** Says where the tables of a run end, as its keys go by in order. */
public final class TableCutter {
  private final ArrayDeque<OutputFormat.Cut> cuts;
  private final long maxBytes;

  public TableCutter(List<OutputFormat.Cut> cuts, long maxBytes) {
    this.cuts = new ArrayDeque<>(cuts);
    this.maxBytes = maxBytes;
  }

  /** Whether a table of this size ends before the key. An empty one never does. */
  public boolean endsBefore(Key key, long tableBytes) {
    long enoughBytes = maxBytes;
    while (!cuts.isEmpty() && !key.isBefore(cuts.getFirst().key())) {
      enoughBytes = Math.min(enoughBytes, cuts.removeFirst().minBytes());
    }
    return tableBytes > 0 && tableBytes >= enoughBytes;
  }
}
