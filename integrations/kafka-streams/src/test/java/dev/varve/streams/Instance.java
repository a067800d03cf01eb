package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;

/** An application in a JVM of its own, which ends when its standard input does. */
final class Instance implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** The class gets the configuration as arguments of the form {@code name=value}. */
  Instance(Class<?> main, List<String> jvmOptions, Map<String, String> config, Path log)
      throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.add("-Djava.io.tmpdir=" + log.getParent());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
    command.add(main.getName());
    config.forEach((name, value) -> command.add(name + "=" + value));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  static Properties configOf(String[] arguments) throws IOException {
    Properties config = new Properties();
    config.load(new StringReader(String.join("\n", arguments)));
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    return config;
  }

  /** The rest of each line of its output that starts so. */
  List<String> said(String start) throws IOException {
    return Files.readString(log)
        .lines()
        .filter(it -> it.startsWith(start))
        .map(it -> it.substring(start.length()))
        .toList();
  }

  /** Waits for such a line, and returns the rest of the first. */
  String await(String start) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(5));
    while (said(start).isEmpty()) {
      assertThat(process.isAlive() && Instant.now().isBefore(deadline))
          .as(Files.readString(log))
          .isTrue();
      Thread.sleep(100);
    }
    return said(start).getFirst();
  }

  /** Sends SIGKILL to its process id. */
  void kill() {
    ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  @Override
  public void close() {
    if (process.isAlive()) {
      kill();
    }
  }
}
