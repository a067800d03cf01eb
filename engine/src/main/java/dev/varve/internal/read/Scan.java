package dev.varve.internal.read;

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

  void checkOpen() {
    if (workspace != null) {
      workspace.checkOpen();
    }
    point.checkOpen();
    keyspace.checkLive();
  }
}
