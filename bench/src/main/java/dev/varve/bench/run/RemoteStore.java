package dev.varve.bench.run;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.engine.Shape;
import dev.varve.bench.meter.StoreFolder;
import dev.varve.bench.report.Footprint;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Protocol.Action;
import dev.varve.bench.worker.Protocol.Request;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Searches;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One configuration's store in a worker's JVM. Its folder is watched from the coordinator, so that
 * watching adds nothing to the worker's costs.
 */
final class RemoteStore implements Contender {
  private static final Duration WATCH_PERIOD = Duration.ofMillis(100);

  /** A file is clean, and so can be evicted, at most this long after its last write. */
  private static final Duration SYNC_TIME = Duration.ofSeconds(1);

  private final WorkerProcess worker;
  private final Configuration config;
  private final StoreFolder folder;
  private final AtomicLong peakBytes = new AtomicLong();
  private String watchedStep = "";

  RemoteStore(WorkerProcess worker, Configuration config) {
    this.worker = worker;
    this.config = config;
    this.folder = new StoreFolder(worker.folder().resolve(config.name()));
  }

  @Override
  public String engine() {
    return worker.engine();
  }

  @Override
  public String config() {
    return config.name();
  }

  @Override
  public void empty() throws IOException {
    worker.call("starting a new store", Request.of(Action.EMPTY, config.name()));
  }

  /** Reads all data into the cache where the configuration has it: the engine's or the system's. */
  @Override
  public void warmCache() throws IOException {
    if (!config.ioBound()) {
      worker.call("warming its cache", Request.of(Action.WARM_CACHE, config.name()));
    }
  }

  @Override
  public void checkRows() throws IOException {
    worker.call("checking its rows", Request.of(Action.CHECK_ROWS, config.name()));
  }

  @Override
  public @Nullable Sample measure(Step step, Turn turn) throws IOException {
    if (!step.name().equals(watchedStep)) {
      watchedStep = step.name();
      peakBytes.set(0);
    }
    Request request = new Request(Action.MEASURE, config.name(), step.name(), turn);
    try (ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor()) {
      if (!(step instanceof Step.Sliced sliced) || sliced.writes()) {
        long period = WATCH_PERIOD.toMillis();
        var _ = watch.scheduleWithFixedDelay(this::look, period, period, TimeUnit.MILLISECONDS);
      }
      return worker.call("running " + step.name(), request).sample();
    }
  }

  @Override
  public @Nullable Searches count(Step step, Turn turn) throws IOException {
    if (EngineName.parse(engine()).version() != null
        && engine().startsWith(EngineKind.VARVE.label())) {
      return null; // Searches can be counted only in the version of Varve that comes with the lab.
    }
    Request request = new Request(Action.COUNT, config.name(), step.name(), turn);
    return worker.call("counting " + step.name(), request).searches();
  }

  private void look() {
    peakBytes.accumulateAndGet(folder.bytes(), Math::max);
    if (config.ioBound()) {
      folder.evictWrittenSince(Instant.now().minus(SYNC_TIME));
    }
  }

  @Override
  public Footprint footprint() throws IOException {
    Shape shape =
        requireNonNull(
            worker.call("listing its files", Request.of(Action.SHAPE, config.name())).shape());
    long bytes = folder.bytes();
    return new Footprint(bytes, Math.max(bytes, peakBytes.get()), config.data().bytes(), shape);
  }
}
