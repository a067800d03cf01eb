package dev.varve.bench.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.engine.EngineProvider;
import dev.varve.bench.engine.StoreSetUp;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.worker.Protocol.Action;
import dev.varve.bench.worker.Protocol.Open;
import dev.varve.bench.worker.Protocol.Reply;
import dev.varve.bench.worker.Protocol.Request;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.KeyList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The main class of an engine's JVM. It keeps the stores open and speaks the {@link Protocol}. */
public final class Worker {
  private final BlockingQueue<String> inbox = new LinkedBlockingQueue<>();
  private final Map<String, StepRunner> stores = new HashMap<>();

  private Worker() {}

  public static void main(String[] arguments) {
    Worker worker = new Worker();
    Thread.ofPlatform().name("coordinator-watch").daemon().start(worker::listen);
    try {
      worker.serve();
    } catch (Throwable e) {
      String error = e instanceof BenchException ? e.getMessage() : e.toString();
      send(new Reply(Map.of(), Map.of(), null, null, null, error));
      // Other threads may still be inside the engine, so closing it is not safe.
      Runtime.getRuntime().halt(1);
    }
  }

  /**
   * Reads requests. Input ends whenever the coordinator dies, and this process must then end too.
   */
  private void listen() {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(inbox::add);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve() throws IOException, InterruptedException {
    Open open = Protocol.decode(inbox.take(), Open.class);
    Trial trial = open.options().trials().get(open.trial());
    send(openStores(open, trial));

    for (Request request = nextRequest();
        request.action() != Action.CLOSE;
        request = nextRequest()) {
      try {
        send(answer(request, trial, requireNonNull(stores.get(request.config()))));
      } catch (UnsupportedOperationException e) {
        if (request.turn() == null || trial.step(request.step()) instanceof Step.Load) {
          throw e; // No step can do without it.
        }
        send(Reply.DONE);
      }
    }
    stores.values().forEach(StepRunner::close);
    send(Reply.DONE);
  }

  private Request nextRequest() throws InterruptedException {
    return Protocol.decode(inbox.take(), Request.class);
  }

  private Reply openStores(Open open, Trial trial) throws IOException {
    Path directory = Path.of(open.directory());
    KeyList keys = open.keyFile() == null ? null : KeyList.readFrom(Path.of(open.keyFile()));
    Map<String, String> facts = new TreeMap<>();
    Map<String, StoreSetUp> setUps = new TreeMap<>();
    EngineProvider engine =
        EngineProvider.named(EngineName.parse(open.engine()).kind(), Worker.class.getClassLoader());
    Map<String, String> own = open.options().optionsOf(open.engine());
    for (Configuration shared : trial.configs()) {
      if (shared.engines().contains(open.engine())) {
        Configuration config = shared.with(settings -> settings.withOptions(own));
        Dataset dataset = new Dataset(config.data(), keys, open.options().seed());
        if (stores.isEmpty() && trial.steps().getFirst() instanceof Step.Load load) {
          WriteWarmUp.run(
              engine, directory.resolve("warm-up"), config, load, dataset, open.options().quick());
        }
        StepRunner store =
            new StepRunner(engine, directory.resolve(config.name()), config, dataset);
        stores.put(config.name(), store);
        facts.putAll(store.engine().describe());
        setUps.put(config.name(), store.engine().setUp().checking(own.keySet()));
      }
    }
    facts.put("allocator", Jemalloc.isLoaded() ? "jemalloc" : "system");
    return new Reply(facts, setUps, null, null, null, null);
  }

  private static Reply answer(Request request, Trial trial, StepRunner store) throws IOException {
    switch (request.action()) {
      case EMPTY -> store.empty();
      case WARM_CACHE -> store.warmCache(trial.cacheWarmer());
      case CHECK_ROWS -> store.checkRows(trial.rowCheck());
      case MEASURE -> {
        return Reply.of(
            store.measure(trial.step(request.step()), requireNonNull(request.turn())), null, null);
      }
      case COUNT -> {
        return Reply.of(
            null, store.count(trial.step(request.step()), requireNonNull(request.turn())), null);
      }
      case SHAPE -> {
        return Reply.of(null, null, store.engine().shape());
      }
      case CLOSE -> throw new IllegalArgumentException("closing is not a matter for one store");
    }
    return Reply.DONE;
  }

  private static void send(Reply reply) {
    System.out.writeBytes((Protocol.encode(reply) + "\n").getBytes(UTF_8));
    System.out.flush();
  }
}
