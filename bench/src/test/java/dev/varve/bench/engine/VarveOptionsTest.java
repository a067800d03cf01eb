package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.suite.Defaults;
import dev.varve.bench.suite.Suite;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import org.junit.jupiter.api.Test;

class VarveOptionsTest {
  /** If a default of the engine changes, the lab's must follow, or speed would not measure it. */
  @Test
  void theCachedStepsOfSpeedChangeNothingButTheBudget() {
    Defaults speed = Suite.SPEED.experiment().defaults(false);
    Options given =
        VarveOptions.of(
            new EngineSettings(
                    speed.cacheBytes(),
                    ReadMode.BUFFERED,
                    speed.compression(),
                    Durability.PROCESS_CRASH)
                .with(Tweak.DEFAULT_SIZES));

    assertThat(given)
        .usingRecursiveComparison()
        .ignoringFields("budget")
        .isEqualTo(Options.defaults().withKeyspace("default", KeyspaceOptions.defaults()));
  }
}
