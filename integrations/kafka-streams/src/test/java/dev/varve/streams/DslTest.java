package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One setting moves a topology to Varve, and its results stay those of Kafka's RocksDB stores. */
class DslTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"default, 0", "default, 1000000", "headers, 1000000"})
  void everyStatefulOperatorGivesWhatItDoesOnRocksDb(String format, long cacheBytes)
      throws IOException {
    Map<String, List<String>> expected =
        run(BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class, format, cacheBytes);
    Map<String, List<String>> found = run(VarveDslStoreSuppliers.class, format, cacheBytes);

    assertThat(expected).hasSize(8);
    expected.forEach(
        (operator, results) -> assertThat(found.get(operator)).as(operator).isEqualTo(results));
  }

  private Map<String, List<String>> run(Class<?> suppliers, String format, long cacheBytes)
      throws IOException {
    Path state = folder.resolve(suppliers.getSimpleName());
    Properties config = new Properties();
    config.putAll(
        Map.of(
            "application.id",
            "app",
            "bootstrap.servers",
            "127.0.0.1:1",
            "state.dir",
            state.toString(),
            "dsl.store.suppliers.class",
            suppliers.getName(),
            "dsl.store.format",
            format,
            "statestore.cache.max.bytes",
            cacheBytes,
            "default.key.serde",
            Serdes.StringSerde.class,
            "default.value.serde",
            Serdes.StringSerde.class,
            "__emit.interval.ms.kstreams.windowed.aggregation__",
            0L,
            "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__",
            0L));
    Map<String, List<String>> results = new TreeMap<>();
    try (TopologyTestDriver driver = new TopologyTestDriver(topology(results), config)) {
      List<TestInputTopic<String, String>> inputs =
          Stream.of("left", "right")
              .map(topic ->
                  driver.createInputTopic(
                      topic, Serdes.String().serializer(), Serdes.String().serializer()))
              .toList();
      RandomGenerator random = new SplittableRandom(1);
      for (int i = 0; i < 200; i++) {
        long time = Math.max(0, i * 1500L - random.nextInt(8000));
        inputs
            .get(random.nextInt(4) / 3)
            .pipeInput("k".repeat(random.nextInt(1, 6)), "v" + i, time);
      }
      try (Stream<Path> files = Files.walk(state)) {
        assertThat(files.map(file -> file.getFileName().toString()))
            .doesNotContain(suppliers == VarveDslStoreSuppliers.class ? "CURRENT" : "varve.lock");
      }
    }
    return results;
  }

  private static Topology topology(Map<String, List<String>> results) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> left = builder.stream("left");
    KGroupedStream<String, String> groups = left.groupByKey();
    Duration size = Duration.ofSeconds(20);
    Duration grace = Duration.ofSeconds(5);
    SessionWindows sessions = SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(8), grace);
    EmitStrategy onClose = EmitStrategy.onWindowClose();
    Map<String, KStream<?, ?>> operators = new TreeMap<>();
    operators.put("count", groups.count().toStream());
    operators.put(
        "hopping",
        groups
            .windowedBy(TimeWindows.ofSizeAndGrace(size, grace).advanceBy(grace))
            .count()
            .toStream());
    operators.put(
        "sliding",
        groups.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace)).count().toStream());
    operators.put("session", groups.windowedBy(sessions).count().toStream());
    operators.put(
        "final window",
        groups
            .windowedBy(TimeWindows.ofSizeWithNoGrace(size))
            .emitStrategy(onClose)
            .count()
            .toStream());
    operators.put(
        "final session", groups.windowedBy(sessions).emitStrategy(onClose).count().toStream());
    KStream<String, String> right = builder.stream("right");
    operators.put(
        "outer join",
        left.outerJoin(right, (a, b) -> a + b, JoinWindows.ofTimeDifferenceAndGrace(size, grace)));
    operators.put("table join", left.join(right.toTable(), (a, b) -> a + b));
    operators.forEach((name, stream) ->
        stream.foreach((key, value) ->
            results.computeIfAbsent(name, _ -> new ArrayList<>()).add(key + "=" + value)));
    return builder.build();
  }
}
