package dev.varve.bench.summary;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.StepResult;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How steady inserts are, and what each of three read features gains. */
final class InsertSummary {
  private static final String TUNED = "prefix-filter";
  private static final String STOCK = "stock-reads";

  private InsertSummary() {}

  static void fill(Sheet sheet) {
    List<StepResult> inserts = sheet.steps(TUNED, "insert");
    sheet.row("insert: rows a second", inserts, StepResult::opsPerSec).overPeer().beside("");
    sheet
        .row("insert: slowest interval over the mean", inserts, InsertSummary::slowestOverMean)
        .beside("published: MyRocks varied most, from stalls");
    sheet
        .row("insert: seconds stalled", inserts, step -> step.total(Counter.STALL_SECONDS))
        .beside("");
    sheet
        .speedUp("lookup: rate over no-prefix-filter", TUNED, "no-prefix-filter", "lookup")
        .beside("published: only a prefix filter helps");
    sheet
        .speedUp("hotrows: rate over an LRU cache", TUNED, STOCK, "hotrows")
        .beside("published: about 3");
    // From the cache, this would only compare the two caches again.
    if (sheet.results().configs().getFirst().ioBound()) {
      sheet
          .speedUp("scan: rate over automatic readahead", TUNED, STOCK, "scan")
          .beside("published: up to 2");
    }
  }

  private static @Nullable Double slowestOverMean(StepResult step) {
    DoubleSummaryStatistics rates =
        step.intervalOpsPerSec().stream().mapToDouble(rate -> rate).summaryStatistics();
    return Sheet.quotient(rates.getMin(), rates.getAverage());
  }
}
