package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/guide/kafka-streams.md to what the module does. */
class GuideTest {
  private static final Path GUIDE = Path.of("../../docs/guide/kafka-streams.md");

  @TempDir Path folder;

  @Test
  void theOpeningSettingMovesACountToVarve() throws IOException {
    Properties config = new Properties();
    config.load(
        new StringReader(
            Files.readString(GUIDE).replaceAll("(?s).*```properties(.*?)```.*", "$1")));
    config.put("application.id", "app");
    config.put("bootstrap.servers", "127.0.0.1:1");
    config.put("state.dir", folder.toString());
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("words", Consumed.with(Serdes.String(), Serdes.String()))
        .groupByKey()
        .count(Materialized.as("counts"));

    try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config);
        Stream<Path> files = Files.walk(folder)) {
      assertThat(files).anyMatch(it -> it.endsWith("varve/counts/varve.manifest"));
      driver
          .createInputTopic("words", new StringSerializer(), new StringSerializer())
          .pipeInput("tea", "");
      assertThat(driver.<String, Long>getKeyValueStore("counts").get("tea")).isEqualTo(1);
    }
  }

  @Test
  void theSettingsHaveTheirNamesAndDefaults() throws IOException {
    Settings defaults = Settings.of(Map.of());

    assertThat(Files.readString(GUIDE))
        .contains(
            "| `%s` | %d |".formatted(VarveConfig.BUDGET_BYTES, defaults.budget().bytes()),
            "| `%s` | none |".formatted(VarveConfig.BUDGET),
            "| `%s` | %d |"
                .formatted(VarveConfig.FLUSH_INTERVAL_MS, defaults.flushInterval().toMillis()));
  }
}
