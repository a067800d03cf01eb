package dev.varve.bench.suite;

import dev.varve.bench.engine.Tweak;
import dev.varve.bench.engine.VarveLimits;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Compression;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The requests of a service whose data is four times its memory, with Varve on its defaults. In the
 * configuration {@code page-cache} a cache miss is served by the page cache, and in {@code device}
 * it is a direct read.
 *
 * <ul>
 *   <li>{@code fillseq} and {@code overwrite} build the tree: each row in order, then as many at
 *       random.
 *   <li>{@code get.uniform} and {@code get.zipfian} are gets.
 *   <li>{@code range} reads 10 rows from a uniformly chosen key.
 *   <li>{@code halfwrites} mixes Zipfian gets and puts equally.
 *   <li>{@code rangesandputs} has 95% Zipfian ranges of 1 to 100 rows, and 5% puts.
 *   <li>{@code writers} makes uniform puts from 16 threads.
 *   <li>{@code batches} makes atomic writes of 100 rows. Each row counts as an operation.
 *   <li>{@code transfers} runs transactions that read two uniformly chosen rows and write both.
 * </ul>
 */
final class ServiceSuite implements Experiment {
  private static final int DATA_BYTES_PER_MEMORY_BYTE = 4;
  private static final int WRITERS = 16;
  private static final int BATCH_ROWS = 100;
  private static final int MAX_RANGE_ROWS = 100;

  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(400, /* threads= */ 2, Setup.CACHED, Compression.LZ4);
    return quick ? kind.sized(40_000, 0.15) : kind.sized(1_280_000, 2);
  }

  @Override
  public long memoryBytes(double dataBytes) {
    return Math.max(VarveLimits.MIN_BUDGET_BYTES, (long) dataBytes / DATA_BYTES_PER_MEMORY_BYTE);
  }

  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing("--setup --read-mode --key-choice --cache-size --write-buffer-size");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Configuration base = options.base().with(Tweak.DEFAULT_SIZES);
    Configuration device =
        base.named("device").keptOutOfPageCache().with(it -> it.withReadMode(ReadMode.DIRECT));
    return Stream.of(base.named("page-cache"), device)
        .map(config -> trial(config, new Steps(options)))
        .toList();
  }

  private static Trial trial(Configuration config, Steps steps) {
    Workload gets = Reads::point;
    return new Trial(
            List.of(config),
            steps.fillseq(),
            steps.shaping("overwrite", 1, /* flushes= */ true),
            steps.read("get.uniform", gets),
            steps.read("get.zipfian", gets.choosing(KeyChoice.ZIPFIAN)),
            steps.fwdrange().named("range"),
            steps.mixed(
                "halfwrites", gets.mixedWith(0.5, Writes::random).choosing(KeyChoice.ZIPFIAN)),
            steps.mixed(
                "rangesandputs",
                Reads.rangesUpTo(MAX_RANGE_ROWS)
                    .mixedWith(0.05, Writes::random)
                    .choosing(KeyChoice.ZIPFIAN)),
            steps.mixed("writers", Writes::random).on(WRITERS),
            steps.mixed("batches", Writes.batches(BATCH_ROWS)),
            steps.mixed("transfers", Writes::transfers).reopenedWith(Tweak.TRANSACTIONS))
        .staged();
  }
}
