package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs the packaged command in a working folder, as a user's shell would. */
final class Cli {
  static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout")).normalize();
  static final Path DISTRIBUTION = CHECKOUT.resolve("cli/target/varve");
  static final Path LAUNCHER = DISTRIBUTION.resolve("bin/varve");

  private final Path folder;
  private final Map<String, String> environment = new HashMap<>();

  Cli(Path folder) {
    this(folder, QuickStart.OPTIONS);
  }

  Cli(Path folder, List<String> jvmOptions) {
    this.folder = folder;
    environment.put("JAVA_OPTS", String.join(" ", jvmOptions));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("VARVE", LAUNCHER.toString());
  }

  Cli with(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  Result run(String... arguments) throws IOException, InterruptedException {
    return finish(command(arguments));
  }

  /** Runs a script, in which {@code $VARVE} is the launcher. Its bytes bypass this JVM's locale. */
  Result shell(String script) throws IOException, InterruptedException {
    Path file = Files.writeString(Files.createTempFile("varve-test-", ".sh"), script);
    try {
      return finish(builder(List.of("sh", file.toString())));
    } finally {
      Files.delete(file);
    }
  }

  ProcessBuilder command(String... arguments) {
    List<String> command = new ArrayList<>(List.of(LAUNCHER.toString()));
    command.addAll(List.of(arguments));
    return builder(command);
  }

  private ProcessBuilder builder(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    // The JVM announces these on standard error.
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "VARVE_DEBUG")
        .forEach(builder.environment()::remove);
    builder.environment().putAll(environment);
    return builder;
  }

  private static Result finish(ProcessBuilder builder) throws IOException, InterruptedException {
    Path out = Files.createTempFile("varve-test-", ".out");
    Path err = Files.createTempFile("varve-test-", ".err");
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("%s ends", builder.command()).isTrue();
      return new Result(
          process.exitValue(),
          new String(Files.readAllBytes(out), UTF_8),
          new String(Files.readAllBytes(err), UTF_8));
    } finally {
      process.destroy();
      Files.delete(out);
      Files.delete(err);
    }
  }

  record Result(int exitCode, String out, String err) {
    /** Asserts success, and returns standard output. */
    String succeeds() {
      assertThat(exitCode).as(err).isZero();
      return out;
    }

    /** Asserts success with exactly this output and no other noise. */
    void prints(String expected) {
      assertThat(succeeds()).isEqualTo(expected);
      assertThat(err).isEmpty();
    }

    /** Asserts the exit code, and one line that names the cause. */
    void failsWith(int expectedExitCode, String... cause) {
      assertThat(err).startsWith("varve: ").hasLineCount(1).contains(cause);
      assertThat(err).doesNotContain("Exception");
      assertThat(out).isEmpty();
      assertThat(exitCode).as(err).isEqualTo(expectedExitCode);
    }
  }
}
