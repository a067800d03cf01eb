package dev.varve.flink;

import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.runtime.state.ttl.StateBackendTestContext;
import org.apache.flink.runtime.state.ttl.TtlStateTestBase;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;

/**
 * Flink's suite for TTL. As for RocksDB's backend, it skips its cases for the heap backend's
 * incremental clean-up and for clean-up in full snapshots.
 */
class TtlSuiteTest extends TtlStateTestBase {
  @Override
  protected StateBackendTestContext createStateBackendTestContext(TtlTimeProvider time) {
    return new StateBackendTestContext(time) {
      @Override
      protected StateBackend createStateBackend() {
        return new VarveStateBackend();
      }

      @Override
      protected CheckpointStorage createCheckpointStorage() {
        return new JobManagerCheckpointStorage();
      }
    };
  }

  /** As for RocksDB's incremental checkpoints, which keep what has expired. */
  @Override
  public boolean isSavepoint() {
    return false;
  }
}
