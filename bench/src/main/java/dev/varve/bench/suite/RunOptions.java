package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides what a run measures, with the suite's defaults filled in.
 *
 * @param configs the names of the configurations to run, or empty for all; so for the next two
 * @param keyShape that of made-up keys, or null where they come from the file {@code keysFrom}
 * @param durationSeconds how long each store is measured in each step that is cut into slices
 * @param pairs how often each store runs a step that writes
 * @param intervalSeconds how often throughput is noted in the other steps
 * @param settings the set-up that the configurations start from
 * @param seed the root of the seeds of all steps, slices and threads
 * @param jvmOptions extra options for the JVM of every engine
 * @param extension how many times its planned pairs a step may run while it is undecided
 * @param offeredLoad the requests a second of the steps that run for a time; 0 for flat out
 * @param enginePath jars, or folders of them, with further engines
 * @param engineOptions each engine's own, by a name that it {@linkplain EngineName#answersTo
 *     answers to}
 */
public record RunOptions(
    Suite suite,
    boolean quick,
    List<String> configs,
    List<String> engines,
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
    List<String> jvmOptions,
    int extension,
    long offeredLoad,
    @Nullable Sweep sweep,
    List<String> enginePath,
    Map<String, Map<String, String>> engineOptions) {
  /** Seeds stay below 2^53, so that every JSON reader keeps them exact. */
  public static final long SEED_BOUND = 1L << 53;

  /**
   * What there is to run.
   *
   * @throws IllegalArgumentException if the options name something that the suite lacks
   */
  public List<Trial> trials() {
    Sweep over = sweep;
    if (over == null) {
      List<Trial> trials =
          new Selection(configs, engines, steps).apply(suite.experiment().trials(this));
      if (offeredLoad > 0
          && trials.stream()
              .flatMap(trial -> trial.steps().stream())
              .noneMatch(step -> step instanceof Step.Sliced || step instanceof Step.TimedWrite)) {
        throw new IllegalArgumentException("--offered-load needs a step that runs for a time");
      }
      return trials;
    }
    return over.values().stream()
        .flatMap(value ->
            at(over.parameter(), value).trials().stream().map(trial -> over.named(trial, value)))
        .toList();
  }

  /** The load that is offered in one of the {@link #trials}. */
  public long offeredLoad(Trial trial) {
    String name = trial.configs().getFirst().name();
    boolean isSwept = sweep != null && sweep.parameter() == Sweep.Parameter.OFFERED_LOAD;
    return isSwept ? Long.parseLong(name.substring(name.indexOf('@') + 1)) : offeredLoad;
  }

  /** Those for one version override those for all. */
  public Map<String, String> optionsOf(String engine) {
    Map<String, String> own =
        new LinkedHashMap<>(engineOptions.getOrDefault(EngineName.parse(engine).kind(), Map.of()));
    own.putAll(engineOptions.getOrDefault(engine, Map.of()));
    return own;
  }

  private RunOptions at(Sweep.Parameter parameter, long value) {
    return new RunOptions(
        suite,
        quick,
        configs,
        engines,
        steps,
        keys,
        keyBytes,
        valueBytes,
        keyShape,
        keysFrom,
        keyChoice,
        parameter == Sweep.Parameter.THREADS ? (int) value : threads,
        durationSeconds,
        pairs,
        intervalSeconds,
        setup,
        parameter == Sweep.Parameter.MEMORY ? settings.withTotalMemory(value) : settings,
        garbageThreshold,
        blobAgeCutoff,
        seed,
        jvmOptions,
        extension,
        offeredLoad,
        null,
        enginePath,
        engineOptions);
  }

  /** Varve and RocksDB as the options have them, under a name like {@code cached-buffered-lz4}. */
  Configuration base() {
    DataSpec data = new DataSpec(keys, keyBytes, valueBytes, keyShape, keyChoice);
    List<String> both = List.of(EngineKind.VARVE.label(), EngineKind.ROCKSDB.label());
    Configuration base = new Configuration("", both, data, settings, setup.isIoBound());
    String cache = base.ioBound() ? "iobound" : base.cached() ? "cached" : "uncached";
    return base.named(
        String.join("-", cache, Labels.of(settings.readMode()), Labels.of(settings.compression())));
  }
}
