package dev.varve.streams.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import dev.varve.streams.differential.Transcript.Channel;
import dev.varve.streams.differential.Transcript.Difference;
import dev.varve.streams.differential.Transcript.Line;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Changing the store from Kafka's RocksDB to Varve changes no output, changelog record or answer to
 * a query, nor their order.
 *
 * <ul>
 *   <li>By default it runs one seed for each topology.
 *   <li>{@code -Dvarve.test.seeds=N} runs seeds 1 to N.
 *   <li>{@code -Dvarve.test.seed=S} runs that seed alone, or with the above N seeds from there.
 *   <li>{@code -Dvarve.test.engine=ROCKSDB} puts RocksDB in Varve's place, to check the test.
 * </ul>
 *
 * <p>The seed draws the operator, caching, headers, the guarantee, the keys, and restarts that
 * change the retention or format. The build runs it on the newest and on the oldest supported
 * Kafka.
 */
class DifferentialTest {
  private static final Engine TESTED =
      Engine.valueOf(System.getProperty("varve.test.engine", "VARVE"));

  @TempDir(factory = InMemory.class)
  Path folder;

  static LongStream seeds() {
    Long first = Long.getLong("varve.test.seed");
    long count = Long.getLong("varve.test.seeds", first == null ? Shape.values().length : 1);
    return LongStream.iterate(first == null ? 1 : first, seed -> seed + 1).limit(count);
  }

  /** The build runs this class a second time on an older Kafka, by changing its class path. */
  @Test
  @EnabledIfSystemProperty(named = "varve.test.kafka", matches = ".+")
  void theKafkaThatWasAskedForIsTheOneThatRuns() {
    assertThat(KafkaStreams.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .contains(System.getProperty("varve.test.kafka"));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void changingTheStoreChangesNothing(long seed) throws IOException {
    Scenario scenario = Scenario.of(seed);
    Transcript expected = Run.of(scenario, Engine.ROCKSDB, folder.resolve("expected"));
    assertThat(expected.lines(Channel.FAILURE))
        .as("RocksDB with seed %d, %s", seed, scenario.shape())
        .isEmpty();
    assertThat(expected.lines(Channel.OUTPUT)).as("outputs with seed %d", seed).isNotEmpty();

    List<Difference> differences =
        expected.differencesOf(Run.of(scenario, TESTED, folder.resolve("found")));

    if (!differences.isEmpty()) {
      fail(report(scenario, differences));
    }
  }

  private static String report(Scenario scenario, List<Difference> differences) {
    List<Step> steps = scenario.steps();
    StringBuilder report = new StringBuilder();
    report.append("Replay with -Dvarve.test.seed=%d%n".formatted(scenario.seed()));
    report.append("%s with keys %s%n".formatted(scenario.shape(), Text.of(scenario.keys())));
    report.append("Started with %s%n".formatted(scenario.settings()));
    for (int step = 0; step < steps.size() && step <= differences.getLast().step(); step++) {
      if (steps.get(step) instanceof Step.Restart restart) {
        report.append("Step %d: %s%n".formatted(step, restart));
      }
    }
    for (Difference it : differences) {
      Object step = it.step() < steps.size() ? steps.get(it.step()) : "the last close";
      report.append(
          "First difference in %s at step %d, %s%n".formatted(it.channel(), it.step(), step));
      report.append(
          "  expected %s%n  found    %s%n".formatted(show(it.expected()), show(it.found())));
    }
    return report.toString();
  }

  private static String show(Line line) {
    return line == null ? "nothing more" : "(step " + line.step() + ") " + line.text();
  }
}
