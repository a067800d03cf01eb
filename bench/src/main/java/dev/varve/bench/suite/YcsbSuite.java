package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.Tweak;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyShape;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import dev.varve.bench.workload.Ycsb;
import dev.varve.options.Compression;
import java.util.List;
import java.util.Set;

/**
 * The core workloads of the Yahoo! Cloud Serving Benchmark, in the order that it recommends.
 *
 * <ul>
 *   <li>{@code load} and {@code reload} fill a new store in hashed order.
 *   <li>{@code a} has 50% reads and 50% updates.
 *   <li>{@code b} has 95% reads and 5% updates.
 *   <li>{@code c} has only reads.
 *   <li>{@code f} has 50% reads and 50% read-modify-writes.
 *   <li>{@code d} has 95% reads, which favour the newest records, and 5% inserts.
 *   <li>{@code e} has 95% scans of 1 to 100 records and 5% inserts.
 * </ul>
 *
 * <p>Records are chosen from a Zipfian distribution. Each is a single value, which an update
 * replaces whole. Varve keeps its default sizes.
 */
final class YcsbSuite implements Experiment {
  /** Ten fields of 100 bytes. */
  private static final int RECORD_BYTES = 1000;

  /** As long as "user" and a hash in decimal. */
  private static final int KEY_BYTES = 23;

  private static final int MAX_SCAN_ROWS = 100;

  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(RECORD_BYTES, /* threads= */ 2, Setup.CACHED, Compression.LZ4);
    return quick
        ? kind.sized(10_000, 0.3, 64 * MIB, 4 * MIB)
        : kind.sized(500_000, 3, 1024 * MIB, 64 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing(
        "--keys-from --key-shape --key-size --key-choice --write-buffer-size");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    DataSpec records =
        new DataSpec(
            options.keys(), KEY_BYTES, options.valueBytes(), KeyShape.HASHED, KeyChoice.ZIPFIAN);
    Steps steps = new Steps(options, records);
    Workload reads = Reads::point;
    Workload latest = Ycsb::latest;
    return List.of(
        new Trial(
            List.of(options.base().withData(records).with(Tweak.DEFAULT_SIZES)),
            new Step.Load("load", Ycsb::load, options.pairs()),
            steps.mixed("a", reads.mixedWith(0.5, Writes::random)),
            steps.mixed("b", reads.mixedWith(0.05, Writes::random)),
            steps.read("c", reads),
            steps.mixed("f", reads.mixedWith(0.5, Ycsb::readModifyWrites)),
            steps.mixed("d", latest.mixedWith(0.05, Ycsb::inserts)),
            new Step.Load("reload", Ycsb::load, options.pairs()),
            steps.mixed("e", Reads.rangesUpTo(MAX_SCAN_ROWS).mixedWith(0.05, Ycsb::inserts))));
  }
}
