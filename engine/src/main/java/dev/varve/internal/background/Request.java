package dev.varve.internal.background;

import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveKeyspace;
import org.jspecify.annotations.Nullable;

/** A compaction that a caller is waiting for. */
final class Request {
  final LiveKeyspace keyspace;

  /** Guarded by the dispatcher's lock. */
  RangeSweep sweep;

  volatile @Nullable Throwable failure;

  Request(LiveKeyspace keyspace, RangeSweep sweep) {
    this.keyspace = keyspace;
    this.sweep = sweep;
  }
}
