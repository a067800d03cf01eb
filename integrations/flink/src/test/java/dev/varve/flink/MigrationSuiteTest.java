package dev.varve.flink;

import java.util.Collections;
import java.util.List;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.StateBackendMigrationTestBase;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;

/** Flink's suite for changes of serializer. */
@ExtendWith(ParameterizedTestExtension.class)
class MigrationSuiteTest extends StateBackendMigrationTestBase<VarveStateBackend> {
  @Parameters
  static List<Object[]> once() {
    return Collections.singletonList(new Object[0]);
  }

  @Override
  protected VarveStateBackend getStateBackend() {
    return new VarveStateBackend();
  }

  @Override
  protected CheckpointStorage getCheckpointStorage() {
    return new JobManagerCheckpointStorage();
  }
}
