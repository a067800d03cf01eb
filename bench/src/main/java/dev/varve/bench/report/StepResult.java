package dev.varve.bench.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.Shape;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Sweep;
import dev.varve.bench.worker.Latencies;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Searches;
import dev.varve.bench.worker.Turn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One store's figures for one step. A figure that does not apply, or that the platform cannot give,
 * is null. docs/lab/output.md defines them all.
 *
 * @param totals every {@link Counter} by its label
 * @param perOp the same, over the operations
 * @param seeds those of the threads, for each slice
 */
public record StepResult(
    String engine,
    String config,
    String step,
    int threads,
    long ops,
    double seconds,
    double opsPerSec,
    @Nullable Double cpuUsPerOp,
    @Nullable Double p50Us,
    @Nullable Double p99Us,
    @Nullable Double p999Us,
    @Nullable Double p9999Us,
    @Nullable Double maxUs,
    @Nullable Double offeredOpsPerSec,
    @Nullable Double pacerLagP999Us,
    @Nullable Double writerOpsPerSec,
    @Nullable Double writerTargetOpsPerSec,
    @Nullable Double writeAmplification,
    @Nullable Double spaceAmplification,
    @Nullable Double meanReadRequestBytes,
    @Nullable Double meanWriteRequestBytes,
    @Nullable Long peakRssBytes,
    @Nullable Long diskBytes,
    @Nullable Long peakDiskBytes,
    @Nullable Double cachedShare,
    Map<String, @Nullable Double> totals,
    Map<String, @Nullable Double> perOp,
    @Nullable Shape shape,
    @Nullable Searches searches,
    List<Double> sliceOpsPerSec,
    @Nullable List<Double> sliceCpuUsPerOp,
    @Nullable List<Double> sliceP999Us,
    double intervalSeconds,
    List<Double> intervalOpsPerSec,
    List<List<Long>> seeds) {

  /** The configuration under which fio, or the loop that stands in for it, is listed. */
  public static final String BASELINE = "baseline";

  /** Each group of configurations, and each point of a sweep, has a baseline of its own. */
  public static String baselineBeside(String config) {
    String group = Labels.groupOf(config);
    return BASELINE + (group.equals(config) ? "" : "." + group) + Sweep.pointOf(config);
  }

  public static StepResult of(
      String engine,
      String config,
      Step step,
      List<Turn> turns,
      List<Sample> slices,
      @Nullable Footprint disk,
      @Nullable Searches searches) {
    Sample total = slices.stream().reduce(Sample::plus).orElseThrow();
    Counts counts = total.counts();
    Latencies latencies = total.latencies();
    Turn turn = turns.getFirst();
    double seconds = total.wallNanos() / 1e9;
    Double cpuUsPerOp = total.cpuMicrosPerOperation();
    // A turn that is shorter than an interval would have no rate over time.
    boolean byTurn =
        step instanceof Step.Sliced
            || slices.stream().anyMatch(slice -> slice.intervalOperations().isEmpty());
    double writerTarget = step instanceof Step.Sliced sliced ? sliced.writerPutsPerSecond() : 0;
    List<Double> sliceRates = slices.stream().map(Sample::operationsPerSecond).toList();
    return new StepResult(
        engine,
        config,
        step.name(),
        step.threads(),
        total.operations(),
        seconds,
        total.operationsPerSecond(),
        cpuUsPerOp,
        latencies.micros(50),
        latencies.micros(99),
        latencies.micros(99.9),
        latencies.micros(99.99),
        latencies.micros(100),
        turn.requestsPerSecond() > 0 ? turn.requestsPerSecond() : null,
        total.pacerLags().micros(99.9),
        writerTarget > 0 ? total.backgroundWrites() / (turn.seconds() * turns.size()) : null,
        writerTarget > 0 ? writerTarget : null,
        counts.quotient(Counter.TABLE_WRITE_BYTES, Counter.USER_WRITE_BYTES),
        disk == null ? null : disk.diskBytes() / disk.dataBytes(),
        counts.quotient(Counter.DEVICE_READ_BYTES, Counter.DEVICE_READ_REQUESTS),
        counts.quotient(Counter.DEVICE_WRITE_BYTES, Counter.DEVICE_WRITE_REQUESTS),
        total.peakRssBytes(),
        disk == null ? null : disk.diskBytes(),
        disk == null ? null : disk.peakDiskBytes(),
        disk == null || disk.shape().cachedBytes() == null
            ? null
            : disk.shape().cachedBytes() / disk.dataBytes(),
        byLabel(counts, 1),
        byLabel(counts, total.operations()),
        disk == null ? null : disk.shape(),
        searches,
        sliceRates,
        cpuUsPerOp == null
            ? null
            : slices.stream().map(slice -> requireNonNull(slice.cpuMicrosPerOperation())).toList(),
        latencies.micros(99.9) == null
            ? null
            : slices.stream()
                .map(slice -> requireNonNullElse(slice.latencies().micros(99.9), 0.0))
                .toList(),
        byTurn ? seconds / slices.size() : turn.intervalSeconds(),
        byTurn
            ? sliceRates
            : total.intervalOperations().stream().map(n -> n / turn.intervalSeconds()).toList(),
        turns.stream().map(Turn::seeds).toList());
  }

  public @Nullable Double sortedRuns() {
    return shape == null ? null : (double) shape.runs();
  }

  public boolean isBaseline() {
    return config.startsWith(BASELINE);
  }

  public @Nullable Double total(Counter counter) {
    return totals.get(counter.label());
  }

  public @Nullable Double perOp(Counter counter) {
    return perOp.get(counter.label());
  }

  private static Map<String, @Nullable Double> byLabel(Counts counts, long divisor) {
    Map<String, @Nullable Double> values = new LinkedHashMap<>();
    for (Counter counter : Counter.values()) {
      Double value = counts.get(counter);
      values.put(counter.label(), value == null ? null : value / divisor);
    }
    return values;
  }
}
