package dev.varve.flink;

import java.io.IOException;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.AbstractManagedMemoryStateBackend;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;

/** What Flink sends to each task, to make its backends from. */
final class VarveStateBackend extends AbstractManagedMemoryStateBackend
    implements ConfigurableStateBackend {
  private static final long serialVersionUID = 1;

  private final Settings settings;

  VarveStateBackend() {
    this(Settings.DEFAULTS);
  }

  private VarveStateBackend(Settings settings) {
    this.settings = settings;
  }

  @Override
  public VarveStateBackend configure(ReadableConfig config, ClassLoader classLoader) {
    VarveStateBackend configured = new VarveStateBackend(settings.with(config));
    configured.latencyTrackingConfigBuilder = latencyTrackingConfigBuilder.configure(config);
    configured.sizeTrackingConfigBuilder = sizeTrackingConfigBuilder.configure(config);
    return configured;
  }

  @Override
  public <K> AbstractKeyedStateBackend<K> createKeyedStateBackend(
      KeyedStateBackendParameters<K> parameters) throws IOException {
    TaskStore task = null;
    try {
      task = new TaskStore(parameters);
      Restore<K> restore = new Restore<>(parameters, task, settings);
      StateTables<K> tables = restore.run();
      StoreMetrics.register(parameters.getMetricGroup(), task.store());
      return new VarveKeyedStateBackend<>(
          parameters,
          task,
          tables,
          new Checkpointer<>(parameters, task, tables, restore.base(), settings.isIncremental()),
          latencyTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build(),
          sizeTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build());
    } catch (Exception | Error e) {
      IOUtils.closeQuietly(task);
      ExceptionUtils.rethrowIfFatalErrorOrOOM(e);
      throw new BackendBuildingException(
          "Could not open the state of "
              + parameters.getOperatorIdentifier()
              + ": "
              + e.getMessage(),
          e);
    }
  }

  @Override
  public OperatorStateBackend createOperatorStateBackend(OperatorStateBackendParameters parameters)
      throws BackendBuildingException {
    return new DefaultOperatorStateBackendBuilder(
            parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
            parameters.getEnv().getExecutionConfig(),
            /* asynchronousSnapshots= */ true,
            parameters.getStateHandles(),
            parameters.getCancelStreamRegistry())
        .build();
  }

  @Override
  public boolean supportsNoClaimRestoreMode() {
    return true;
  }

  @Override
  public boolean supportsSavepointFormat(SavepointFormatType format) {
    return true;
  }

  @Override
  public String toString() {
    return "VarveStateBackend[" + settings + "]";
  }
}
