package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.IndexedTables;
import dev.varve.bench.workload.Inserts;
import dev.varve.bench.workload.KeyShape;
import dev.varve.bench.workload.Queries;
import dev.varve.options.Compression;
import java.util.List;
import java.util.Set;

/** The insert benchmark on MyRocks' keys, and three reads from sysbench. */
final class InsertSuite implements Experiment {
  @Override
  public Defaults defaults(boolean quick) {
    Defaults full =
        new Defaults(
            600_000,
            /* valueBytes= */ 100,
            /* threads= */ 2,
            /* durationSeconds= */ 2,
            Setup.CACHED,
            256 * MIB,
            8 * MIB,
            Compression.LZ4);
    return quick ? full.sized(50_000, 0.5, 64 * MIB, 2 * MIB) : full;
  }

  @Override
  public Set<String> refusedOptions() {
    return Set.of(
        "--keys-from", "--key-shape", "--key-size", "--garbage-threshold", "--blob-age-cutoff");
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
                new Step.Load("insert", Inserts::new),
                steps.read("lookup", Queries::lookups),
                steps.read("hotrows", Queries::hotRows),
                steps.read("scan", Queries::fullScans).on(1))
            .warmedBy(Queries::warmCache));
  }
}
