package dev.varve.bench.suite;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.workload.DataSpec;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One store for each of some engines, all set up alike.
 *
 * @param engines their names, as {@code --engines} has them
 * @param ioBound whether the run keeps the stores' files out of the page cache
 */
public record Configuration(
    String name, List<String> engines, DataSpec data, EngineSettings settings, boolean ioBound) {
  /** Caches hold blocks, which are larger than their rows, and some overwritten rows too. */
  private static final double CACHED_BYTES_PER_DATA_BYTE = 1.25;

  /** Whether the data is meant to be in an engine's own cache, and fits there. */
  public boolean cached() {
    return !ioBound && data.bytes() * CACHED_BYTES_PER_DATA_BYTE <= settings.cacheBytes();
  }

  Configuration named(String name) {
    return new Configuration(name, engines, data, settings, ioBound);
  }

  Configuration on(EngineKind... engines) {
    return on(Stream.of(engines).map(EngineKind::label).toList());
  }

  Configuration on(List<String> engines) {
    return new Configuration(name, engines, data, settings, ioBound);
  }

  Configuration withData(DataSpec data) {
    return new Configuration(name, engines, data, settings, ioBound);
  }

  public Configuration with(UnaryOperator<EngineSettings> change) {
    return new Configuration(name, engines, data, change.apply(settings), ioBound);
  }

  Configuration with(Tweak tweak) {
    return with(unchanged -> unchanged.with(tweak));
  }

  Configuration keptOutOfPageCache() {
    return new Configuration(name, engines, data, settings, true);
  }
}
