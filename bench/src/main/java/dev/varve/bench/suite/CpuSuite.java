package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.LsmEngine;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.worker.Searches;
import dev.varve.bench.workload.CountedRead;
import dev.varve.bench.workload.Writes;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shows why a cached read takes more CPU in an LSM tree than in a B-tree, for which LMDB stands.
 *
 * <p>Four steps build a tree of several levels. {@code fillseq} loads the rows, {@code overwrite}
 * fills the middle levels, {@code flush_mt_l0} empties the memtable and level 0, and {@code
 * fill_mt_l0} refills those two. Three steps then read it:
 *
 * <ul>
 *   <li>{@code get} gets a random key.
 *   <li>{@code seek} opens or renews a cursor, seeks to a random key and copies that row out.
 *   <li>{@code next} scans 10,000 rows. Each row counts as an operation.
 * </ul>
 *
 * <p>Each is timed first, and counted in a separate pass on the same tree. {@link Searches} says
 * what the counts mean.
 */
final class CpuSuite implements Experiment {

  /** Three runs in level 0, one short of a compaction, and a memtable that is partly full. */
  private static final double RECENT_MEMTABLES = 3.5;

  private static final double OVERWRITTEN_SHARE = 0.2;

  /** The data is hundreds of times a write buffer, which gives several levels. */
  @Override
  public Defaults defaults(boolean quick) {
    return quick
        ? Defaults.USUAL.sized(120_000, 0.75, 256 * MIB, MIB / 2)
        : Defaults.USUAL.sized(2_000_000, 3, 2048 * MIB, 2 * MIB);
  }

  /** LMDB reads only through the page cache. */
  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing("--setup");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration config = options.base().on(EngineKind.VARVE, EngineKind.ROCKSDB, EngineKind.LMDB);
    double recentRows =
        RECENT_MEMTABLES
            * config.settings().writeBufferBytes()
            / (config.data().rowBytes() + LsmEngine.ENTRY_OVERHEAD_BYTES);
    return List.of(
        new Trial(
            List.of(config),
            steps.fillseq(),
            steps.shaping("overwrite", OVERWRITTEN_SHARE, /* flushes= */ true),
            steps.flushMtL0(),
            new Step.Write(
                "fill_mt_l0",
                Writes::random,
                1,
                recentRows / config.data().keys() / options.pairs(),
                /* flushes= */ false,
                options.pairs(),
                /* canGoOn= */ false),
            steps.read("get", CountedRead.GET),
            steps.read("seek", CountedRead.SEEK),
            steps.read("next", CountedRead.NEXT)));
  }

  @Override
  public void addFindings(Sheet sheet) {
    Findings.fill(sheet);
  }

  /** For each kind of read: its CPU, what it compared and probed, and what the model expects. */
  private record Findings(Sheet sheet, String step) {
    private static final String LMDB = EngineKind.LMDB.label();

    private String config() {
      return sheet.configs().getFirst().name();
    }

    static void fill(Sheet sheet) {
      Findings get = new Findings(sheet, "get");
      get.row("sorted runs", StepResult::sortedRuns).beside("published: 9, and 1 for a B-tree");
      get.cpuAndComparisons(
          "our sum of the published terms for 8 billion rows: 83, and 33 in a B-tree");
      get.count("table probes", Searches::tableProbes).beside("");
      get.count("table probes, model", Searches::modelTableProbes).beside("published: 8");
      get.count("memtable probes", Searches::memtableProbes).beside("");
      new Findings(sheet, "seek").cpuAndComparisons("published for 8 billion rows: 235, and 33");
      new Findings(sheet, "next")
          .cpuAndComparisons(
              "published for the merge alone: at most 1.55, or 1.38 if the heap remembers every sibling");
    }

    private void cpuAndComparisons(String published) {
      Double bTreeCpu = sheet.find(LMDB, config(), step).map(StepResult::cpuUsPerOp).orElse(null);
      row("CPU us", StepResult::cpuUsPerOp)
          .over(bTreeCpu)
          .beside(
              "Varve over the B-tree; published: up to 2 for a whole query, and 7 in a seek's comparisons");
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
      return sheet.row(step + ": " + measure, sheet.steps(config(), step), metric);
    }
  }
}
