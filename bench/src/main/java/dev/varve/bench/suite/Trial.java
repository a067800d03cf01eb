package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Stores that are open at the same time and take turns through the same steps, so that their
 * figures can be compared in spite of a machine's drift. A suite is one trial or several.
 *
 * @param cacheWarmer reads all data, in configurations that are cached
 * @param rowCheck fails unless a store has the right rows
 * @param hasBaseline whether reads of the bare device take turns too
 * @param isStaged whether each read step is meant for the tree that the steps before it leave, so
 *     that those must run even if {@code --steps} does not name them
 */
public record Trial(
    List<Configuration> configs,
    List<Step> steps,
    BiConsumer<Client, Dataset> cacheWarmer,
    BiConsumer<Client, Dataset> rowCheck,
    boolean hasBaseline,
    boolean isStaged,
    Guests guests) {

  /**
   * Engines that are there for a few of the sliced steps, and sit out the others.
   *
   * @param steps their names, without the part after a dot
   */
  public record Guests(List<String> engines, List<String> steps) {
    boolean join(Step step) {
      return steps.contains(Labels.groupOf(step.name()));
    }
  }

  Trial(List<Configuration> configs, Step... steps) {
    this(
        configs,
        List.of(steps),
        Reads::warmCache,
        Reads::checkAll,
        false,
        false,
        new Guests(List.of(), List.of()));
  }

  /** For rows that are not stored as the dataset has them. */
  Trial readWith(BiConsumer<Client, Dataset> readAll) {
    return new Trial(configs, steps, readAll, readAll, hasBaseline, isStaged, guests);
  }

  Trial besideBaseline() {
    return new Trial(configs, steps, cacheWarmer, rowCheck, true, true, guests);
  }

  Trial staged() {
    return new Trial(configs, steps, cacheWarmer, rowCheck, hasBaseline, true, guests);
  }

  Trial withGuests(List<String> engines, Step... theirSteps) {
    Guests invited = new Guests(engines, Stream.of(theirSteps).map(Step::name).toList());
    return new Trial(configs, steps, cacheWarmer, rowCheck, hasBaseline, isStaged, invited);
  }

  Trial narrowedTo(List<Configuration> configs, List<Step> steps) {
    return new Trial(configs, steps, cacheWarmer, rowCheck, hasBaseline, isStaged, guests);
  }

  /** Those that any configuration has. */
  public List<String> engines() {
    return configs.stream().flatMap(config -> config.engines().stream()).distinct().toList();
  }

  /** Whether the engine, or baseline, with this label has a turn in the step. */
  public boolean takesPart(String engine, Step step) {
    return !(step instanceof Step.Sliced)
        || guests.join(step)
        || guests.engines().stream().noneMatch(engine::equals);
  }

  public Step step(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst().orElseThrow();
  }
}
