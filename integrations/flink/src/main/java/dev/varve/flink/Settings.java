package dev.varve.flink;

import dev.varve.options.KeyspaceOptions;
import java.io.Serializable;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.ReadableConfig;

/**
 * What a job's configuration says to the backend.
 *
 * @param keyspaceOptions the text of the options of each state's keyspace
 */
record Settings(String keyspaceOptions, boolean isIncremental) implements Serializable {
  static final Settings DEFAULTS = new Settings("", true);

  static final ConfigOption<String> KEYSPACE_OPTIONS =
      ConfigOptions.key("state.backend.varve.keyspace-options").stringType().noDefaultValue();

  /** Flink's own default is not incremental, so only a value that is given counts. */
  Settings with(ReadableConfig config) {
    String options = config.getOptional(KEYSPACE_OPTIONS).orElse(keyspaceOptions);
    try {
      if (KeyspaceOptions.parse(options).mergerName().isPresent()) {
        throw new IllegalArgumentException("The backend chooses the mergers");
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalConfigurationException(KEYSPACE_OPTIONS.key() + ": " + e.getMessage(), e);
    }
    return new Settings(
        options,
        config.getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS).orElse(isIncremental));
  }
}
