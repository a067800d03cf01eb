package dev.varve.bench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.BenchException;
import dev.varve.bench.JavaProcess;
import dev.varve.bench.engine.EngineProvider;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.worker.Jemalloc;
import dev.varve.bench.worker.Protocol;
import dev.varve.bench.worker.Protocol.Action;
import dev.varve.bench.worker.Protocol.Reply;
import dev.varve.bench.worker.Protocol.Request;
import dev.varve.bench.worker.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  private final String engine;

  private final Path folder;
  private final Path errorLog;
  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  /** Starts a JVM that keeps all its files, unpacked native libraries included, in the folder. */
  WorkerProcess(
      String engine,
      EngineProvider provider,
      List<String> classPath,
      List<String> jvmOptions,
      Path folder,
      Workspace workspace)
      throws IOException {
    this.engine = engine;
    this.folder = folder;
    this.errorLog = folder.resolve("stderr");

    List<String> options = new ArrayList<>(JVM_OPTIONS);
    options.addAll(provider.jvmOptions());
    options.add("-Djava.io.tmpdir=" + folder);
    options.addAll(jvmOptions);
    ProcessBuilder builder =
        JavaProcess.builder(classPath, options, Worker.class, List.of())
            .redirectError(errorLog.toFile());
    if (provider.wantsJemalloc()) {
      builder.environment().putAll(Jemalloc.environment());
    }
    process = workspace.start(builder);
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  String engine() {
    return engine;
  }

  /** Holds a store for each configuration, under its name. */
  Path folder() {
    return folder;
  }

  /** Has the stores of a trial opened. Nothing is measured yet, so workers do this side by side. */
  void startOpening(RunOptions options, int trial, @Nullable Path keyFile) throws IOException {
    String keys = keyFile == null ? null : keyFile.toString();
    send("opening", new Protocol.Open(engine, folder.toString(), keys, options, trial));
  }

  /** Closes the stores and lets the JVM end by itself, so that a profiler can write its file. */
  void finish() throws IOException {
    call("closing", Request.of(Action.CLOSE, ""));
    process.onExit().join();
  }

  Reply call(String activity, Record message) throws IOException {
    send(activity, message);
    return receive(activity);
  }

  private void send(String activity, Record message) throws IOException {
    try {
      requests.write(Protocol.encode(message) + "\n");
      requests.flush();
    } catch (IOException e) {
      throw failure(activity, causeOfDeath());
    }
  }

  Reply receive(String activity) throws IOException {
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
    return new BenchException(engine + " failed while " + activity + ": " + cause);
  }
}
