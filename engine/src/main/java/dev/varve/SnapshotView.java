package dev.varve;

import dev.varve.internal.state.ReadPoint;

/** A keyspace as of a snapshot. */
final class SnapshotView extends View {
  SnapshotView(Keyspace keyspace, ReadPoint point) {
    super(keyspace.store, keyspace.reader.at(point));
  }
}
