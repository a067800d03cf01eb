package dev.varve.bench.run;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.Footprint;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.StepRunner;
import dev.varve.bench.worker.Turn;
import dev.varve.bench.workload.Dataset;
import java.nio.file.Path;

/** A store of Varve that takes its turns in this JVM. */
record LocalStore(String config, StepRunner runner) implements Contender, AutoCloseable {
  static LocalStore open(Path folder, Configuration config) {
    Dataset dataset = new Dataset(config.data(), null, 1);
    return new LocalStore(config.name(), new StepRunner(EngineKind.VARVE, folder, config, dataset));
  }

  @Override
  public String engine() {
    return EngineKind.VARVE.label();
  }

  @Override
  public Sample measure(Step step, Turn turn) {
    return runner.measure(step, turn);
  }

  @Override
  public void checkRows() {
    runner.checkRows();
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
