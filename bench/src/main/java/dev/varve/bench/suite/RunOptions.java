package dev.varve.bench.suite;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.workload.Dataset;
import java.util.List;
import java.util.Locale;

/**
 * Everything that decides what a run measures.
 *
 * @param steps the names of the steps to run besides the load, or empty for all
 * @param durationSeconds how long each engine is measured in each read step
 * @param seed the root of the seeds of all steps, slices and threads
 * @param jvmOptions extra options for the JVM of every engine
 */
public record RunOptions(
    Suite suite,
    List<String> steps,
    List<EngineKind> engines,
    long keys,
    int keyBytes,
    int valueBytes,
    int threads,
    double durationSeconds,
    EngineSettings settings,
    long seed,
    List<String> jvmOptions) {
  /** Caches hold blocks, which are larger than their rows, and some overwritten rows too. */
  private static final double CACHED_BYTES_PER_DATA_BYTE = 1.25;

  /** The chosen steps in the suite's order. The load always runs: the others need its rows. */
  public List<Step> chosenSteps() {
    return suite.steps().stream()
        .filter(step -> steps.isEmpty() || steps.contains(step.name()) || step instanceof Step.Load)
        .toList();
  }

  public Dataset dataset() {
    return new Dataset(keys, keyBytes, valueBytes, seed);
  }

  /** The size of all keys and values before compression. */
  public double dataBytes() {
    return (double) keys * (keyBytes + valueBytes);
  }

  /** Whether the data fits in an engine's own cache. */
  public boolean cached() {
    return dataBytes() * CACHED_BYTES_PER_DATA_BYTE <= settings.cacheBytes();
  }

  /** Names the set-up, like {@code cached-buffered-lz4}. */
  public String config() {
    String cache = cached() ? "cached" : "uncached";
    return String.join("-", cache, settings.readMode().name(), settings.compression().name())
        .toLowerCase(Locale.ROOT);
  }
}
