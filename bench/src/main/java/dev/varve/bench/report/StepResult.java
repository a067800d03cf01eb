package dev.varve.bench.report;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One engine's figures for one step. Latencies are per request, so a batch counts once.
 *
 * @param writerOpsPerSec the rate that the background writer reached, where the step has one
 */
public record StepResult(
    String engine,
    String config,
    String step,
    long ops,
    double seconds,
    double opsPerSec,
    double cpuUsPerOp,
    double p50Us,
    double p99Us,
    double maxUs,
    @Nullable Double writerOpsPerSec,
    List<Double> sliceOpsPerSec) {

  public static StepResult of(
      EngineKind engine, RunOptions options, Step step, List<Sample> slices) {
    Sample total = slices.stream().reduce(Sample::plus).orElseThrow();
    Histogram latencies = total.latencies();
    double seconds = total.wallNanos() / 1e9;
    return new StepResult(
        engine.label(),
        options.config(),
        step.name(),
        total.operations(),
        seconds,
        total.operationsPerSecond(),
        total.cpuNanos() / 1e3 / total.operations(),
        latencies.getValueAtPercentile(50) / 1e3,
        latencies.getValueAtPercentile(99) / 1e3,
        latencies.getMaxValue() / 1e3,
        step instanceof Step.Read read && read.writerBytesPerSecond() > 0
            ? total.backgroundWrites() / seconds
            : null,
        slices.stream().map(Sample::operationsPerSecond).toList());
  }
}
