package dev.varve.flink;

import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;

/**
 * Keeps a job's keyed state and timers in Varve.
 *
 * <pre>
 * state.backend.type: dev.varve.flink.VarveStateBackendFactory
 * </pre>
 *
 * <p>Thread-safe.
 */
public final class VarveStateBackendFactory implements StateBackendFactory<StateBackend> {
  /** For Flink, which makes it by name. */
  public VarveStateBackendFactory() {}

  /**
   * A backend with the settings of a job.
   *
   * @throws IllegalConfigurationException if one of them has a bad value
   */
  @Override
  public StateBackend createFromConfig(ReadableConfig config, ClassLoader classLoader) {
    return new VarveStateBackend().configure(config, classLoader);
  }
}
