package dev.varve.bench.summary;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.worker.Searches;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** For each kind of read: its CPU, what it compared and probed, and what the model expects. */
final class CpuSummary {
  private static final String LMDB = EngineKind.LMDB.label();

  private final Sheet sheet;
  private final String step;
  private final List<StepResult> results;

  private CpuSummary(Sheet sheet, String step) {
    this.sheet = sheet;
    this.step = step;
    results = sheet.steps(sheet.results().configs().getFirst().name(), step);
  }

  static void fill(Sheet sheet) {
    CpuSummary get = new CpuSummary(sheet, "get");
    get.row("sorted runs", result -> result.shape() == null ? null : (double) result.shape().runs())
        .beside("published: 9, and 1 for a B-tree");
    get.cpuAndComparisons("published for 8 billion rows: 83, and 33 in a B-tree");
    get.count("table probes", Searches::tableProbes).beside("");
    get.count("table probes, model", Searches::modelTableProbes).beside("published: 8");
    get.count("memtable probes", Searches::memtableProbes).beside("");
    new CpuSummary(sheet, "seek").cpuAndComparisons("published for 8 billion rows: 235, and 33");
    new CpuSummary(sheet, "next")
        .cpuAndComparisons("published for the merge alone: 1.55, at best 1.38");
  }

  private void cpuAndComparisons(String published) {
    Double bTreeCpu =
        results.stream()
            .filter(result -> result.engine().equals(LMDB))
            .findFirst()
            .map(StepResult::cpuUsPerOp)
            .orElse(null);
    row("CPU us", StepResult::cpuUsPerOp)
        .over(bTreeCpu)
        .beside("Varve over the B-tree; published: up to 2");
    count("comparisons", Searches::comparisons).beside("");
    count("comparisons of heads", Searches::headComparisons)
        .beside("those of 8 bytes as one integer");
    count("comparisons, model", Searches::modelComparisons).beside(published);
  }

  private Sheet.Row count(String measure, Function<Searches, @Nullable Double> count) {
    return row(
        measure, result -> result.searches() == null ? null : count.apply(result.searches()));
  }

  private Sheet.Row row(String measure, Sheet.Metric metric) {
    return sheet.row(step + ": " + measure, results, metric);
  }
}
