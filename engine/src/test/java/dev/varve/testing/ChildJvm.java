package dev.varve.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A program of the tests in a JVM of its own, which never outlives the test. */
public final class ChildJvm implements AutoCloseable {
  public static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
  public static final String NO_NATIVE_ACCESS = "--illegal-native-access=deny";

  /** Ends a child that hangs, which also frees the test that is reading from it. */
  private static final long MAX_LIFE_MINUTES = Boolean.getBoolean("varve.test.full") ? 30 : 4;

  private final Process process;
  private final BufferedReader output;

  public ChildJvm(List<String> command) throws IOException {
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    output = process.inputReader(UTF_8);
    CompletableFuture.delayedExecutor(MAX_LIFE_MINUTES, TimeUnit.MINUTES).execute(this::kill);
  }

  public static List<String> command(
      List<String> jvmOptions, Class<?> program, Object... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), program.getName()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    return command;
  }

  public static List<String> command(Class<?> program, Object... arguments) {
    return command(List.of(NATIVE_ACCESS), program, arguments);
  }

  /** Puts a command behind another that prepares its surroundings and then runs it. */
  public static List<String> behind(List<String> wrapper, List<String> command) {
    return Stream.concat(wrapper.stream(), command.stream()).toList();
  }

  /** Whether this machine lets the tests run a command. */
  public static boolean succeeds(List<String> command) throws InterruptedException {
    try (ChildJvm child = new ChildJvm(command)) {
      return child.exitCode() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }

  /** Returns what a command printed, once it has succeeded. */
  public static String run(List<String> command) throws IOException, InterruptedException {
    try (ChildJvm child = new ChildJvm(command)) {
      String printed = child.output.lines().collect(Collectors.joining("\n"));
      assertThat(child.exitCode()).as(printed).isZero();
      return printed;
    }
  }

  /** Null once the child has ended and all its output is read. */
  public String readLine() throws IOException {
    return output.readLine();
  }

  public void awaitLine(String expected) throws IOException {
    List<String> others = new ArrayList<>();
    for (String line = readLine(); !expected.equals(line); line = readLine()) {
      assertThat(line).as("the child ended after %s", others).isNotNull();
      others.add(line);
    }
  }

  /** Sends SIGKILL. Unlike {@link Process#destroyForcibly}, it leaves the output readable. */
  public void kill() {
    process.toHandle().destroyForcibly();
  }

  public int exitCode() throws InterruptedException {
    return process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
