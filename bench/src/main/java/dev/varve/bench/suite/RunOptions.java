package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyShape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides what a run measures, with the suite's defaults filled in.
 *
 * @param configs the names of the configurations to run, or empty for all; so for the next two
 * @param keyShape that of made-up keys, or null where they come from the file {@code keysFrom}
 * @param durationSeconds how long each store is measured in each step that is cut into slices
 * @param pairs how often each store runs a load or overwrite that is one of the suite's results
 * @param intervalSeconds how often throughput is noted in the other steps
 * @param settings the set-up that the configurations start from
 * @param seed the root of the seeds of all steps, slices and threads
 * @param jvmOptions extra options for the JVM of every engine
 */
public record RunOptions(
    Suite suite,
    boolean quick,
    List<String> configs,
    List<EngineKind> engines,
    List<String> steps,
    long keys,
    int keyBytes,
    int valueBytes,
    @Nullable KeyShape keyShape,
    @Nullable String keysFrom,
    KeyChoice keyChoice,
    int threads,
    double durationSeconds,
    int pairs,
    double intervalSeconds,
    Setup setup,
    EngineSettings settings,
    double garbageThreshold,
    double blobAgeCutoff,
    long seed,
    List<String> jvmOptions) {

  /**
   * What there is to run.
   *
   * @throws IllegalArgumentException if the options name something that the suite lacks
   */
  public List<Trial> trials() {
    return new Selection(configs, engines, steps).apply(suite.experiment().trials(this));
  }

  /** Varve and RocksDB as the options have them, under a name like {@code cached-buffered-lz4}. */
  Configuration base() {
    DataSpec data = new DataSpec(keys, keyBytes, valueBytes, keyShape, keyChoice);
    List<EngineKind> both = List.of(EngineKind.VARVE, EngineKind.ROCKSDB);
    Configuration base = new Configuration("", both, data, settings, setup.isIoBound());
    String cache = base.ioBound() ? "iobound" : base.cached() ? "cached" : "uncached";
    return base.named(
        String.join("-", cache, Labels.of(settings.readMode()), Labels.of(settings.compression())));
  }
}
