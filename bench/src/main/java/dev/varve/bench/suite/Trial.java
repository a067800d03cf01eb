package dev.varve.bench.suite;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Stores that are open at the same time and take turns through the same steps, so that their
 * figures can be compared in spite of a machine's drift. A suite is one trial or several.
 *
 * @param cacheWarmer reads all data, in configurations that are cached
 * @param hasBaseline whether reads of the bare device take turns too
 */
public record Trial(
    List<Configuration> configs,
    List<Step> steps,
    BiConsumer<Client, Dataset> cacheWarmer,
    boolean hasBaseline) {

  Trial(List<Configuration> configs, Step... steps) {
    this(configs, List.of(steps), Reads::warmCache, false);
  }

  Trial warmedBy(BiConsumer<Client, Dataset> cacheWarmer) {
    return new Trial(configs, steps, cacheWarmer, hasBaseline);
  }

  Trial besideBaseline() {
    return new Trial(configs, steps, cacheWarmer, true);
  }

  /** Those that any configuration has. */
  public List<EngineKind> engines() {
    return configs.stream().flatMap(config -> config.engines().stream()).distinct().toList();
  }

  public Step step(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst().orElseThrow();
  }
}
