package dev.varve.flink;

import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.v2.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.asyncprocessing.AsyncExecutionController;
import org.apache.flink.runtime.asyncprocessing.StateRequestHandler;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.AsyncKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.runtime.state.v2.StateBackendTestV2Base;
import org.apache.flink.runtime.state.v2.StateDescriptorUtils;
import org.apache.flink.runtime.state.v2.adaptor.AsyncKeyedStateBackendAdaptor;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Flink's suite for the asynchronous API, through the adaptor that it gives such a backend. */
@ExtendWith({ParameterizedTestExtension.class, AsyncSuiteTest.UnlessTtlIsDropped.class})
class AsyncSuiteTest extends StateBackendTestV2Base<VarveStateBackend> {
  @Parameters
  static List<Object[]> once() {
    return Collections.singletonList(new Object[0]);
  }

  @Override
  protected ConfigurableStateBackend getStateBackend() {
    return new Adapted();
  }

  @Override
  protected CheckpointStorage getCheckpointStorage() {
    return new JobManagerCheckpointStorage();
  }

  @Override
  protected void restoreJob() {}

  /**
   * That adaptor drops a descriptor's TTL, for RocksDB too. The test of it runs once Flink mends
   * that.
   */
  static final class UnlessTtlIsDropped implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      var descriptor = new ValueStateDescriptor<>("id", LongSerializer.INSTANCE);
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofSeconds(1)).build());
      return context.getDisplayName().startsWith("testValueStateWorkWithTtl")
              && !StateDescriptorUtils.transformFromV2ToV1(descriptor).getTtlConfig().isEnabled()
          ? ConditionEvaluationResult.disabled("Flink gives no synchronous backend the TTL")
          : ConditionEvaluationResult.enabled("");
    }
  }

  private static final class Adapted extends HashMapStateBackend {
    private static final long serialVersionUID = 1;

    @Override
    public <K> AsyncKeyedStateBackend<K> createAsyncKeyedStateBackend(
        KeyedStateBackendParameters<K> parameters) throws IOException {
      AbstractKeyedStateBackend<K> backend =
          new VarveStateBackend().createKeyedStateBackend(parameters);
      return new AsyncKeyedStateBackendAdaptor<>(backend) {
        // An operator has its controller tell the adaptor of each key, and the suite's does not.
        @Override
        public void setup(StateRequestHandler controller) {

          try {
            Field field = AsyncExecutionController.class.getDeclaredField("switchContextListener");
            field.setAccessible(true);
            field.set(controller, this);
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink's controller has changed", e);
          }
        }

        @Override
        public void dispose() {
          backend.dispose();
        }
      };
    }
  }
}
