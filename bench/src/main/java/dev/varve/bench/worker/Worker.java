package dev.varve.bench.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Protocol.Open;
import dev.varve.bench.worker.Protocol.Reply;
import dev.varve.bench.worker.Protocol.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The main class of an engine's JVM. It keeps the store open and speaks the {@link Protocol}. */
public final class Worker {
  private final BlockingQueue<String> inbox = new LinkedBlockingQueue<>();

  private Worker() {}

  public static void main(String[] arguments) {
    Worker worker = new Worker();
    Thread.ofPlatform().name("coordinator-watch").daemon().start(worker::listen);
    try {
      worker.serve();
    } catch (Throwable e) {
      String error = e instanceof BenchException ? e.getMessage() : e.toString();
      send(new Reply(Map.of(), null, error));
      // Other threads may still be inside the engine, so closing it is not safe.
      Runtime.getRuntime().halt(1);
    }
  }

  /** Input ends when the coordinator dies, however it does, and then so must this process. */
  private void listen() {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(inbox::add);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve() throws IOException, InterruptedException {
    Open open = Protocol.decode(inbox.take(), Open.class);
    RunOptions options = open.options();
    Engine engine = open.engine().open(Path.of(open.directory()), options.settings());
    StepRunner runner = new StepRunner(engine, options.dataset(), options.threads());

    Map<String, String> facts = new TreeMap<>(engine.describe());
    facts.put("allocator", Jemalloc.isLoaded() ? "jemalloc" : "system");
    send(new Reply(facts, null, null));

    while (true) {
      Request request = Protocol.decode(inbox.take(), Request.class);
      switch (request.action()) {
        case WARM_CACHE -> {
          runner.warmCache();
          send(Reply.done());
        }
        case MEASURE -> {
          Step step = options.suite().step(request.step());
          Sample sample = runner.measure(step, request.seed(), request.sliceNanos());
          send(new Reply(Map.of(), sample, null));
        }
        case CLOSE -> {
          runner.close();
          engine.close();
          send(Reply.done());
          return;
        }
      }
    }
  }

  private static void send(Reply reply) {
    System.out.writeBytes((Protocol.encode(reply) + "\n").getBytes(UTF_8));
    System.out.flush();
  }
}
