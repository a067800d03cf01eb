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
 * One store's figures for one step. Its components, in snake case, are the fields of a step in
 * {@code results.json}. A figure that does not apply, or that the platform cannot give, is null.
 *
 * @param engine the engine's name. The baseline of device reads appears as {@code fio} or {@code
 *     pread-loop}, in a configuration whose name starts with {@code baseline}
 * @param threads the clients, not counting a background writer
 * @param ops the operations of all slices together
 * @param seconds the measured time. For a write step it includes the wait for compaction
 * @param cpuUsPerOp user and system time of the engine's whole process. It includes compaction that
 *     outlasts a read slice, although {@code seconds} does not
 * @param p50Us the median latency of a request, accurate to 1%, like the percentiles and maximum
 *     that follow. A batch or a scan is one request. The time includes making the key and checking
 *     the answer
 * @param offeredOpsPerSec the scheduled rate of a paced step
 * @param pacerLagP999Us how late the driver of a paced step woke, at p99.9. Latency includes this
 *     lag, so if the two are close, the scheduler sets the tail and the engine does not
 * @param writerOpsPerSec the rate that a background writer reached
 * @param writerTargetOpsPerSec the rate that it aimed for
 * @param writeAmplification the bytes written to tables and blob files, divided by those that
 *     clients put
 * @param spaceAmplification {@code diskBytes} divided by the size of the live keys and values
 * @param meanReadRequestBytes the mean size of a read as the device saw it
 * @param meanWriteRequestBytes the mean size of a write as the device saw it
 * @param peakRssBytes the largest resident size of the engine's JVM during the step, including
 *     mapped files. Configurations that take turns share that JVM, so run one alone to see its own
 * @param diskBytes all files of the store after the step, including logs and RocksDB's LOG
 * @param peakDiskBytes the largest such size during the step, sampled every 100 ms
 * @param cachedShare the blocks, indexes and filters in the engine's memory after the step, divided
 *     by the size of the live keys and values
 * @param totals every {@link Counter} by its label
 * @param perOp each counter divided by {@code ops}
 * @param shape the levels after the step
 * @param searches comparisons and probes per operation, in steps that count them
 * @param sliceOpsPerSec the rate of each slice, or of each round of a step that runs whole. The
 *     entries at one index for two engines are a pair, here and in the next two lists
 * @param intervalSeconds the length of each interval of {@code intervalOpsPerSec}
 * @param intervalOpsPerSec throughput over time: the rate in each whole {@code --interval} in which
 *     clients were writing, or the slices' rates if some turn had no whole interval
 * @param seeds for each slice, the seed of each client thread and then that of a background writer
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
