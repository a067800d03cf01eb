package dev.varve.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.function.SupplierWithException;

/** The settings of clusters whose servers are reached only from this machine. */
final class Clusters {
  static final String HOST = "127.0.0.1";

  private Clusters() {}

  static Configuration configuration(Path folder) {
    Configuration config = new Configuration();
    for (String key :
        List.of(
            "rest.bind-address",
            "rest.address",
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      config.setString(key, HOST);
    }
    config.setString("rest.bind-port", "0");
    config.setString("io.tmp.dirs", folder.toString());
    config.setString("web.tmpdir", folder.toString());
    return config;
  }

  static MiniCluster start(Configuration config, int slots, int managedMibPerSlot)
      throws Exception {
    config.set(
        TaskManagerOptions.MANAGED_MEMORY_SIZE,
        MemorySize.ofMebiBytes((long) slots * managedMibPerSlot));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(HOST)
                .setNumSlotsPerTaskManager(slots)
                .build());
    cluster.start();
    return cluster;
  }

  /** A job's settings, with checkpoints that outlast it. */
  static Configuration job(Backend backend, Path checkpoints, Duration interval, int parallelism) {
    return backend
        .configuration()
        .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, interval)
        .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints.toUri().toString())
        .set(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
  }

  static Path lastCheckpoint(Path checkpoints, JobID job) throws IOException {
    try (Stream<Path> all = Files.list(checkpoints.resolve(job.toString()))) {
      return all.filter(it -> Files.exists(it.resolve("_metadata")))
          .max(
              Comparator.comparingLong(
                  it -> Long.parseLong(it.getFileName().toString().substring("chk-".length()))))
          .orElseThrow();
    }
  }

  static void await(SupplierWithException<Boolean, Exception> condition) throws Exception {
    while (!condition.get()) {
      Thread.sleep(10);
    }
  }
}
