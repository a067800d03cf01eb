package dev.varve;

import dev.varve.internal.read.Workspace;
import dev.varve.internal.state.ReadPoint;
import org.jspecify.annotations.Nullable;

/** A keyspace as a snapshot or a transaction sees it. */
final class PointInTimeView extends View {
  PointInTimeView(Keyspace keyspace, ReadPoint point, @Nullable Workspace workspace) {
    super(keyspace.store, keyspace.reader.at(point, workspace));
  }
}
