package dev.varve.bench.run;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.Footprint;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.StepRunner;
import dev.varve.bench.worker.Turn;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A store of Varve that takes its turns in this JVM, and notes them in a list. */
final class LocalStore implements Contender, AutoCloseable {
  final StepRunner runner;
  private final String config;
  private final List<String> turns;

  LocalStore(Path folder, Configuration config, List<String> turns) {
    this.runner =
        new StepRunner(EngineKind.VARVE, folder, config, new Dataset(config.data(), null, 1));
    this.config = config.name();
    this.turns = turns;
  }

  @Override
  public String config() {
    return config;
  }

  @Override
  public String engine() {
    return EngineKind.VARVE.label();
  }

  @Override
  public void empty() throws IOException {
    runner.empty();
  }

  @Override
  public Sample measure(Step step, Turn turn) {
    String state = runner.engine().shape().runs() == 0 ? "new" : "full";
    turns.add(String.join(" ", step.name(), state, config));
    return runner.measure(step, turn);
  }

  @Override
  public void checkRows() {
    runner.checkRows(Reads::checkAll);
  }

  @Override
  public Footprint footprint() {
    return null;
  }

  @Override
  public void close() {
    runner.close();
  }
}
