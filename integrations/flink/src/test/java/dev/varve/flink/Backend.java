package dev.varve.flink;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;

/**
 * The backends that the tests move state between, by their values of {@code state.backend.type}.
 */
enum Backend {
  VARVE("dev.varve.flink.VarveStateBackendFactory"),
  ROCKSDB("rocksdb"),
  HEAP("hashmap");

  private final String type;

  Backend(String type) {
    this.type = type;
  }

  Configuration configuration() {
    Configuration config = new Configuration().set(StateBackendOptions.STATE_BACKEND, type);
    return this == ROCKSDB
        ? config.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
        : config;
  }

  StateBackend load(Configuration more) throws Exception {
    Configuration config = configuration();
    config.addAll(more);
    return StateBackendLoader.loadStateBackendFromConfig(
        config, Backend.class.getClassLoader(), null);
  }
}
