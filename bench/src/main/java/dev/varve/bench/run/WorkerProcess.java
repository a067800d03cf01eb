package dev.varve.bench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Jemalloc;
import dev.varve.bench.worker.Protocol;
import dev.varve.bench.worker.Protocol.Action;
import dev.varve.bench.worker.Protocol.Reply;
import dev.varve.bench.worker.Protocol.Request;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The coordinator's handle on one engine's JVM. Each call waits for the worker's reply. */
final class WorkerProcess {
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xms256m",
          "-Xmx1g",
          "--enable-native-access=ALL-UNNAMED",
          "-XX:-UsePerfData",
          // Standard output carries the protocol.
          "-XX:+DisplayVMOutputToStderr",
          "-Xlog:disable",
          "-Xlog:all=warning:stderr");

  private final EngineKind engine;
  private final RunOptions options;
  private final Path folder;
  private final Path errorLog;
  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  /** Starts a JVM that keeps all its files, unpacked native libraries included, in the folder. */
  WorkerProcess(EngineKind engine, RunOptions options, Path folder) throws IOException {
    this.engine = engine;
    this.options = options;
    this.folder = folder;
    this.errorLog = folder.resolve("stderr");

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(options.jvmOptions());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errorLog.toFile());
    if (engine.wantsJemalloc()) {
      builder.environment().putAll(Jemalloc.environment());
    }
    process = builder.start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  EngineKind engine() {
    return engine;
  }

  /** Opens the store, and returns what the worker says about its engine. */
  Map<String, String> open() throws IOException {
    String directory = folder.resolve("store").toString();
    return call("opening", new Protocol.Open(engine, directory, options)).facts();
  }

  void warmCache() throws IOException {
    call("warming its cache", Request.of(Action.WARM_CACHE));
  }

  Sample measure(Step step, long seed, Duration slice) throws IOException {
    Request request = new Request(Action.MEASURE, step.name(), seed, slice.toNanos());
    return requireNonNull(call("running " + step.name(), request).sample());
  }

  /** Closes the store and lets the JVM end by itself, so that a profiler can write its file. */
  void finish() throws IOException {
    call("closing", Request.of(Action.CLOSE));
    process.onExit().join();
  }

  /** Ends the JVM now, from any thread, and waits until it can write no more. */
  void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  private Reply call(String activity, Record message) throws IOException {
    try {
      requests.write(Protocol.encode(message) + "\n");
      requests.flush();
    } catch (IOException e) {
      throw failure(activity, causeOfDeath());
    }
    // Agents and crash reports print here too, whatever the JVM's options say.
    String line = replies.lines().filter(text -> text.startsWith("{")).findFirst().orElse("");
    if (line.isEmpty()) {
      throw failure(activity, causeOfDeath());
    }
    Reply reply = Protocol.decode(line, Reply.class);
    if (reply.error() != null) {
      throw failure(activity, reply.error());
    }
    return reply;
  }

  private String causeOfDeath() throws IOException {
    String status = "its JVM ended with status " + process.onExit().join().exitValue();
    List<String> lines = Files.readAllLines(errorLog, ISO_8859_1);
    return lines.isEmpty() ? status : status + ": " + lines.getFirst();
  }

  private BenchException failure(String activity, String cause) {
    return new BenchException(engine.label() + " failed while " + activity + ": " + cause);
  }
}
