package dev.varve.internal.read;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import org.jspecify.annotations.Nullable;

/**
 * What a cursor shows, whichever view it reads from.
 *
 * @param pendingSequence the last of a transaction's own writes that it sees; 0 for none
 */
record Scan(
    ReadContext context,
    LiveKeyspace keyspace,
    KeyRange range,
    ReadPoint point,
    @Nullable Workspace workspace,
    long pendingSequence) {

  Scan(
      ReadContext context,
      LiveKeyspace keyspace,
      KeyRange range,
      ReadPoint point,
      @Nullable Workspace workspace) {
    this(context, keyspace, range, point, workspace, workspace == null ? 0 : workspace.mark());
    if (keyspace.mayExpire()) {
      context.time().witness(point.time()); // Once for the scan, so that its rows cost nothing.
    }
  }

  /** Where a seek from a bound starts, once that is held to the range. */
  Key originOf(Key bound, boolean forward) {
    return forward ? Key.max(bound, range.start()) : Key.min(bound, range.limit());
  }

  void checkOpen() {
    if (workspace != null) {
      workspace.checkOpen();
    }
    point.checkOpen();
    point.checkLive(keyspace);
  }
}
