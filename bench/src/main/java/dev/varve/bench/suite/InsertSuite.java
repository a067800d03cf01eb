package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.IndexedTables;
import dev.varve.bench.workload.KeyShape;
import dev.varve.bench.workload.Queries;
import dev.varve.options.Compression;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The insert benchmark on keys laid out as in MyRocks, followed by three reads from sysbench.
 * {@link IndexedTables} describes the rows.
 *
 * <ul>
 *   <li>{@code insert} writes a row's four keys atomically, without a read. The published intervals
 *       are those of {@code --interval 5s}.
 *   <li>{@code lookup} scans a secondary index for one value, and gets each row that it finds.
 *   <li>{@code hotrows} gets the same 100 rows from every thread.
 *   <li>{@code scan} reads a whole table on one thread. Each row counts as an operation.
 * </ul>
 *
 * <p>In {@code prefix-filter}, filters also hold each index id with its column, and RocksDB has its
 * clock cache and reads 2 MiB ahead in scans. {@code no-prefix-filter} has filters of whole keys
 * only. {@code stock-reads} is RocksDB alone, with its LRU cache and automatic readahead. Readahead
 * matters only when the scan reads from the device.
 */
final class InsertSuite implements Experiment {
  private static final String TUNED = "prefix-filter";
  private static final String STOCK = "stock-reads";

  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(100, /* threads= */ 2, Setup.CACHED, Compression.LZ4);
    return quick
        ? kind.sized(50_000, 0.5, 64 * MIB, 2 * MIB)
        : kind.sized(600_000, 2, 256 * MIB, 8 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing("--keys-from --key-shape --key-size");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    DataSpec rows =
        new DataSpec(
            options.keys(),
            IndexedTables.KEY_BYTES_PER_ROW,
            options.valueBytes(),
            KeyShape.INTEGER,
            options.keyChoice());
    Configuration unfiltered = options.base().withData(rows);
    Configuration filtered =
        unfiltered.with(s -> s.withPrefixFilter(IndexedTables.LOOKUP_PREFIX_BYTES));
    return List.of(
        new Trial(
                List.of(
                    filtered.named("prefix-filter"),
                    unfiltered.named("no-prefix-filter"),
                    filtered.named("stock-reads").with(Tweak.STOCK_READS).on(EngineKind.ROCKSDB)),
                new Step.Load("insert", IndexedTables::inserts, options.pairs()),
                steps.read("lookup", Queries::lookups),
                steps.read("hotrows", Queries::hotRows),
                steps.read("scan", Queries::fullScans).on(1))
            .readWith(Queries::warmCache));
  }

  /** How steady inserts are, and what each of three read features gains. */
  @Override
  public void addFindings(Sheet sheet) {
    List<StepResult> inserts = sheet.steps(TUNED, "insert");
    sheet.row("insert: rows a second", inserts, StepResult::opsPerSec).overPeerInPairs().beside("");
    sheet
        .row("insert: slowest interval over the mean", inserts, InsertSuite::slowestOverMean)
        .beside("published: MyRocks varied more than InnoDB, from stalls");
    sheet
        .row("insert: seconds stalled", inserts, step -> step.total(Counter.STALL_SECONDS))
        .beside("");
    sheet
        .speedUp("lookup: rate over no-prefix-filter", TUNED, "no-prefix-filter", "lookup")
        .beside("no published figure");
    sheet
        .speedUp("hotrows: rate over an LRU cache", TUNED, STOCK, "hotrows")
        .beside("published: about 3");
    // From the cache, this would only compare the two caches again.
    if (sheet.configs().getFirst().ioBound()) {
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
