package dev.varve.bench.worker;

import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.workload.CountedRead;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Workload;
import dev.varve.planner.SearchCost;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * What one read did on average in a pass that was not timed, and what {@link SearchCost} predicts
 * for the same tree. {@link SearchCounts} defines the counts.
 *
 * <p>Counts differ from the model for known reasons. The model's key is in the oldest run, while a
 * real one may be found sooner, and a file's range may rule it out before its filter does. Varve
 * also compares the key with shared prefixes and with the start of each table. The model's cursor
 * step is the merge alone, while RocksDB also compares each row with the previous key, and Varve
 * with the end of its range.
 */
public record Searches(
    double comparisons,
    @Nullable Double headComparisons,
    double tableProbes,
    double memtableProbes,
    double modelComparisons,
    double modelTableProbes) {
  private static final int MIN_OPERATIONS = 10_000;
  private static final int MIN_REQUESTS = 20;

  static Searches count(Engine engine, CountedRead read, Dataset dataset, long seed) {
    LongAdder operations = new LongAdder();
    SearchCounts counts =
        engine.countSearches(client -> {
          Workload.Operation request = read.bind(client, dataset, new SplittableRandom(seed));
          for (int i = 0; i < MIN_REQUESTS || operations.sum() < MIN_OPERATIONS; i++) {
            operations.add(request.run());
          }
        });
    SearchCost model = engine.searchModel(dataset.rowBytes());
    double divisor = operations.doubleValue();
    Long heads = counts.headComparisons();
    return new Searches(
        counts.comparisons() / divisor,
        heads == null ? null : heads / divisor,
        counts.tableProbes() / divisor,
        counts.memtableProbes() / divisor,
        read.comparisonsIn(model),
        read.probesIn(model));
  }
}
