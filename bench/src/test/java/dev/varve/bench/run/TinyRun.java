package dev.varve.bench.run;

import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Setup;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyShape;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Map;

/** The options of a run of a few rows. */
final class TinyRun {
  private TinyRun() {}

  static RunOptions of(Suite suite, long keys, List<String> engines, String... steps) {
    return new RunOptions(
        suite,
        false,
        List.of(),
        engines,
        List.of(steps),
        keys,
        20,
        400,
        KeyShape.INTEGER,
        null,
        KeyChoice.UNIFORM,
        1,
        0.003,
        3,
        1,
        Setup.CACHED,
        new EngineSettings(1 << 20, ReadMode.BUFFERED, Compression.LZ4, Durability.PROCESS_CRASH),
        0.2,
        0.25,
        1,
        List.of("-XX:TieredStopAtLevel=1"),
        3,
        0,
        null,
        List.of(),
        Map.of());
  }
}
