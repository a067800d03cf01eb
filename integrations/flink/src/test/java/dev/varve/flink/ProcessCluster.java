package dev.varve.flink;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A JobManager and TaskManagers, each in a JVM of its own. */
final class ProcessCluster implements AutoCloseable {
  final int restPort;

  private final Path folder;
  private final List<Process> processes = new ArrayList<>();

  ProcessCluster(Path folder) throws IOException {
    this.folder = folder;
    Configuration config = Clusters.configuration(folder);
    InetAddress host = InetAddress.getLoopbackAddress();
    try (ServerSocket rest = new ServerSocket(0, 0, host);
        ServerSocket rpc = new ServerSocket(0, 0, host)) {
      restPort = rest.getLocalPort();
      config
          .set(RestOptions.BIND_PORT, "" + restPort)
          .set(JobManagerOptions.PORT, rpc.getLocalPort());
    }
    config
        .set(TaskManagerOptions.NUM_TASK_SLOTS, 2)
        .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(300))
        .set(ClusterOptions.MAX_REGISTRATION_TIMEOUT, Duration.ofSeconds(1));
    TaskExecutorResourceUtils.adjustForLocalExecution(config);
    Files.write(
        folder.resolve("config.yaml"),
        ConfigurationUtils.convertConfigToWritableLines(config, true));
    start(StandaloneSessionClusterEntrypoint.class);
  }

  Process startTaskManager() throws IOException {
    return start(TaskManagerRunner.class);
  }

  @Override
  public void close() {
    processes.forEach(it -> it.destroyForcibly().onExit().join());
  }

  /** The folder is its temp folder too, since a killed JVM leaves its native libraries there. */
  private Process start(Class<?> main) throws IOException {
    processes.add(
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                "--configDir",
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(processes.size() + ".log").toFile())
            .start());
    return processes.getLast();
  }
}
