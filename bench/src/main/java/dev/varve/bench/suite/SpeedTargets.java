package dev.varve.bench.suite;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.Shape;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Figure;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.worker.Searches;
import dev.varve.bench.workload.DealtRuns;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;

/** Varve's targets against tuned RocksDB, in the order of the table that shows them. */
record SpeedTargets(Sheet sheet) {
  private static final double BLOCK_BYTES = 8192;

  /** A bound on a figure, in words and as a test. */
  private record Target(String words, DoublePredicate isMet) {
    static final Target AHEAD = new Target("above 1x", ratio -> ratio > 1);
    static final Target CHEAPER = new Target("below 1x", ratio -> ratio < 1);

    static Target atLeast(double bound, String unit) {
      return new Target("at least " + inWords(bound) + unit, figure -> figure >= bound);
    }

    static Target atMost(double bound, String unit) {
      return new Target("at most " + inWords(bound) + unit, figure -> figure <= bound);
    }

    private static String inWords(double bound) {
      return BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString();
    }

    void judge(Sheet.Row row) {
      row.target(words, isMet);
    }
  }

  static void fill(Sheet sheet) {
    SpeedTargets table = new SpeedTargets(sheet);
    table.cachedReads();
    table.writes();
    table.coldReads();
    table.costs();
    table.growth();
  }

  private void cachedReads() {
    for (String get :
        List.of("readrandom.1", "readrandom.2", "readoverwritten.1", "readoverwritten.2")) {
      rate(get, 2);
      rateOver(EngineKind.ROCKSDB_ROW_CACHE, get, "row cache");
      rateOver(EngineKind.LMDB, get, "LMDB");
    }
    rate("readmissing", 2);
    rate("multireadrandom", 2.5);
    rate("fwdrange", 2.5);
    rate("revrange", 3);
    rate("readseq", 3);
    rate("readwhilewriting", 2);
    rate("fwdrangewhilewriting", 2);
    rate("revrangewhilewriting", 2);
  }

  private void writes() {
    for (String write : List.of("fillseq", "fillrandom", "overwriteandwait")) {
      rate(write, 2);
      for (List<StepResult> results : columns(write)) {
        Target target = hasUsualValues(results) ? Target.atMost(0.6, "x") : Target.CHEAPER;
        target.judge(
            sheet
                .row(write + ": CPU us", results, StepResult::cpuUsPerOp)
                .inPairs(Sheet.ROCKSDB, StepResult::sliceCpuUsPerOp));
      }
    }
    rate("syncwrite.1", 1);
    rate("syncwrite.8", 1);
  }

  private void coldReads() {
    for (String get : List.of("directread.1", "directread.6")) {
      columns(get).forEach(results -> besideBaseline(get, results));
    }
    rate("directmultiread", 3);
    figure(
        "mappedread",
        "blocks per get",
        result -> Sheet.scaled(result.perOp(Counter.PROCESS_READ_BYTES), BLOCK_BYTES),
        Target.atMost(2, ""));
  }

  private void besideBaseline(String get, List<StepResult> results) {
    StepResult baseline =
        sheet.steps(StepResult.baselineBeside(results.getFirst().config()), get).getFirst();
    Target.atLeast(0.9, "")
        .judge(
            sheet.rowOfFigures(
                get + ": efficiency", results, it -> IoEfficiencySuite.efficiency(it, baseline)));
    sheet
        .row(
            get + ": CPU us above " + baseline.engine(),
            results,
            it -> IoEfficiencySuite.addedCpuMicros(it, baseline))
        .inPairs(Sheet.ROCKSDB, it -> IoEfficiencySuite.addedCpuInSlices(it, baseline))
        .target("at most 1/3x", ratio -> ratio <= 1.0 / 3);
    Target.atMost(1.02, "")
        .judge(sheet.row(get + ": reads per get", results, IoEfficiencySuite::readsPerQuery));
  }

  private void costs() {
    figure("mergedscan", "comparisons per row", SpeedTargets::comparisons, Target.atMost(1.38, ""));
    for (String step : List.of("compact", "overwriteandwait")) {
      for (List<StepResult> results : columns(step)) {
        sheet
            .row(step + ": MiB on disk", results, it -> Sheet.scaled(it.diskBytes(), 1 << 20))
            .overPeer()
            .target("at most 1.05x", ratio -> ratio <= 1.05);
      }
    }
    // "No allocation" means less than a byte per operation on the clients' threads. The smallest
    // object has 16 bytes, and rare work such as starting a memtable averages to a fraction of one.
    Target nothing = new Target("below 1", bytes -> bytes < 1);
    Sheet.Metric allocated = result -> result.perOp(Counter.CLIENT_ALLOCATED_BYTES);
    figure("readwhilewriting", "heap bytes per get", allocated, nothing);
    figure("overwriteandwait", "heap bytes per put", allocated, nothing);
    figure("readseq", "heap bytes per row", allocated, nothing);
  }

  private void growth() {
    for (String step : List.of("growth.load", "growth.get", "growth.range")) {
      growthOf(step, "CPU", StepResult::cpuUsPerOp)
          .inPairs(Sheet.ROCKSDB, this::growthOfCpuInSlices)
          .target("at most 1x", ratio -> ratio <= 1);
    }
    growthOf("growth.get", "resident memory", it -> Sheet.scaled(it.peakRssBytes(), 1))
        .overPeer()
        .target("at most 1x", ratio -> ratio <= 1);
    sheet
        .rowOfFigures(
            "growth.open: CPU seconds",
            sheet.steps("tenfold.large", "growth.open"),
            it ->
                it.sliceCpuUsPerOp() == null
                    ? null
                    : Figure.ofSamples(it.sliceCpuUsPerOp()).times(1e-6))
        .target("below 1", seconds -> seconds < 1);
  }

  /** Each engine's figure at ten times the rows over its figure before. */
  private Sheet.Row growthOf(String step, String name, Sheet.Metric metric) {
    return sheet.row(
        step + ": growth of " + name,
        sheet.steps("tenfold.large", step),
        large ->
            smallOf(large)
                .map(small -> Sheet.quotient(metric.of(large), metric.of(small)))
                .orElse(null));
  }

  private Optional<StepResult> smallOf(StepResult large) {
    return sheet.find(large.engine(), "tenfold.small", large.step());
  }

  private @Nullable List<Double> growthOfCpuInSlices(StepResult large) {
    List<Double> after = large.sliceCpuUsPerOp();
    List<Double> before = smallOf(large).map(StepResult::sliceCpuUsPerOp).orElse(null);
    return after == null || before == null ? null : Figure.quotients(after, before);
  }

  private void rate(String step, double factor) {
    for (List<StepResult> results : columns(step)) {
      Target target = hasUsualValues(results) ? Target.atLeast(factor, "x") : Target.AHEAD;
      target.judge(sheet.row(step + ": rate", results, StepResult::opsPerSec).overPeerInPairs());
    }
  }

  private void rateOver(EngineKind peer, String step, String name) {
    for (List<StepResult> results : columns(step)) {
      if (results.stream().anyMatch(result -> result.engine().equals(peer.label()))) {
        Target.AHEAD.judge(
            sheet
                .row(step + ": rate over " + name, results, StepResult::opsPerSec)
                .inPairs(peer.label(), StepResult::sliceOpsPerSec));
      }
    }
  }

  private void figure(String step, String name, Sheet.Metric metric, Target target) {
    columns(step).forEach(results -> target.judge(sheet.row(step + ": " + name, results, metric)));
  }

  /** The results of a step in each configuration that has run it. */
  private List<List<StepResult>> columns(String step) {
    return sheet.configs().stream()
        .map(config -> sheet.steps(config.name(), step))
        .filter(results -> !results.isEmpty())
        .toList();
  }

  private static boolean hasUsualValues(List<StepResult> results) {
    return !results.getFirst().config().startsWith("values-");
  }

  /** The target is for seven runs, so a tree that has any other number gives no figure. */
  private static @Nullable Double comparisons(StepResult result) {
    Shape shape = result.shape();
    Searches searches = result.searches();
    return shape == null || searches == null || shape.runs() != DealtRuns.RUNS
        ? null
        : searches.comparisons();
  }
}
