package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two instances count under exactly-once, and one is killed in mid-stream. */
class FailoverTest {
  private static final int KEYS = 500;
  private static final long WINDOW_MS = 5_000;
  private static final long FLUSH_INTERVAL_MS = 300;
  private static final List<String> QUICK_JVM =
      List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  @TempDir Path folder;

  private final Map<String, Long> expected = new HashMap<>();
  private final RandomGenerator random = new SplittableRandom(1);
  private final long startMs = System.currentTimeMillis();
  private long sent;

  private boolean isTransactional;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCountsAreExactAfterAKill(boolean withTransactionalStores) throws Exception {
    isTransactional = withTransactionalStores;
    try (Broker broker = new Broker(folder.resolve("broker"));
        KafkaProducer<String, String> input = broker.producer()) {
      broker.create("events", "counts");
      try (Instance survivor = start(broker, "survivor", "first");
          Instance victim = start(broker, "victim", "first")) {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(4));
        // Until both have work, and the victim has been at it for a while.
        while (victim.said("counted").size() < 20 || survivor.said("counted").isEmpty()) {
          assertThat(Instant.now())
              .as("%s %s", victim.said(""), survivor.said(""))
              .isBefore(deadline);
          send(input, 100);
          Thread.sleep(50);
        }
        if (isTransactional) {
          awaitFlushedCommits(broker, input);
        }
        send(input, 2000);
        victim.kill();
        send(input, 2000);

        try (Instance restarted = start(broker, "victim", "second")) {
          assertThat(finalCounts(broker)).as("%s", restarted.said("")).isEqualTo(expected);
          if (isTransactional) {
            assertThat(restarted.said("restores from ")).isNotEmpty().doesNotContain("0");
          }
        }
      }
    }
  }

  /**
   * On a busy machine a task may not have committed yet, and would rightly restore from the start.
   * The first round sees all rows committed, the second a commit that is due to flush them, and the
   * third that this commit has ended.
   */
  private void awaitFlushedCommits(Broker broker, KafkaProducer<String, String> input)
      throws Exception {
    for (int round = 0; round < 3; round++) {
      Thread.sleep(FLUSH_INTERVAL_MS);
      send(input, 100);
      assertThat(finalCounts(broker)).isEqualTo(expected);
    }
  }

  private Instance start(Broker broker, String name, String life) throws IOException {
    Map<String, String> config = new HashMap<>();
    config.put("application.id", "counter");
    config.put("bootstrap.servers", broker.address);
    config.put("state.dir", folder.resolve(name).toString());
    config.put("dsl.store.suppliers.class", VarveDslStoreSuppliers.class.getName());
    config.put("processing.guarantee", "exactly_once_v2");
    config.put("enable.transactional.statestores", Boolean.toString(isTransactional));
    config.put("group.instance.id", name); // So that its tasks wait for it.
    config.put("session.timeout.ms", "120000");
    config.put("heartbeat.interval.ms", "200");
    config.put("transaction.timeout.ms", "60000");
    config.put(VarveConfig.FLUSH_INTERVAL_MS, Long.toString(FLUSH_INTERVAL_MS));
    config.put(VarveConfig.BUDGET_BYTES, Integer.toString(32 << 20));
    return new Instance(
        Counter.class, QUICK_JVM, config, folder.resolve(name + "-" + life + ".log"));
  }

  private void send(KafkaProducer<String, String> input, int count) throws Exception {
    List<Future<?>> writes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String key = "key" + random.nextInt(KEYS);
      long time = startMs + sent++;
      writes.add(input.send(new ProducerRecord<>("events", null, time, key, "")));
      expected.merge(key, 1L, Long::sum);
      expected.merge(key + "@" + time / WINDOW_MS * WINDOW_MS, 1L, Long::sum);
    }
    input.flush();
    for (Future<?> write : writes) {
      write.get(); // Or an event that never arrived would look like one that a store lost.
    }
  }

  /** Each event has two results, and each result must be one above the last of its key. */
  private Map<String, Long> finalCounts(Broker broker) {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Object> config =
        Map.of("bootstrap.servers", broker.address, "isolation.level", "read_committed");
    try (KafkaConsumer<String, Long> output =
        new KafkaConsumer<>(config, Serdes.String().deserializer(), Serdes.Long().deserializer())) {
      output.assign(Broker.partitionsOf("counts"));
      output.seekToBeginning(List.of());
      Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
      for (long read = 0; read < 2 * sent && Instant.now().isBefore(deadline); ) {
        for (ConsumerRecord<String, Long> result : output.poll(Duration.ofMillis(200))) {
          assertThat(result.value())
              .as(result.key())
              .isEqualTo(counts.merge(result.key(), 1L, Long::sum));
          read++;
        }
      }
    }
    return counts;
  }

  /** Counts by key, and by key and window. */
  static final class Counter {
    private Counter() {}

    public static void main(String[] arguments) throws IOException {
      StreamsBuilder builder = new StreamsBuilder();
      AtomicLong events = new AtomicLong();
      KGroupedStream<String, String> groups =
          builder.<String, String>stream("events")
              .peek((_, _) -> {
                if (events.incrementAndGet() % 200 == 0) {
                  System.out.println("counted");
                }
              })
              .groupByKey();
      Produced<String, Long> asLongs = Produced.with(Serdes.String(), Serdes.Long());
      groups.count().toStream().to("counts", asLongs);
      groups
          .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(WINDOW_MS)))
          .count()
          .toStream((key, _) -> key.key() + "@" + key.window().start())
          .to("counts", asLongs);
      try (KafkaStreams streams = new KafkaStreams(builder.build(), Instance.configOf(arguments))) {
        streams.setGlobalStateRestoreListener(new RestoreLog());
        streams.start();
        System.in.transferTo(OutputStream.nullOutputStream());
      }
    }
  }

  private static final class RestoreLog implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition partition, String store, long from, long to) {
      System.out.println("restores from " + from);
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {}

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long count) {}
  }
}
