package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One aggregation on Varve and on Kafka's RocksDB stores, in turns. It runs only when it is named:
 * see docs/guide/kafka-streams.md.
 */
class AggregationBenchmark {
  private static final int KEYS = Integer.getInteger("keys", 1_000_000);
  private static final int EVENTS = Integer.getInteger("events", 3_000_000);
  private static final int PAIRS = Integer.getInteger("pairs", 3);
  private static final int WARM_UP_EVENTS = EVENTS / 3;
  private static final int AGGREGATE_BYTES = 100;

  /** Kafka gives each RocksDB store a cache of 50 MiB and three write buffers of 16. */
  private static final long BUDGET_BYTES = (Broker.PARTITIONS * (50L + 3 * 16)) << 20;

  private record Result(double eventsPerSecond, double cpuMicrosPerEvent, long peakResidentMib) {}

  @TempDir Path folder;

  @Test
  void run() throws Exception {
    try (Broker broker = new Broker(folder.resolve("broker"))) {
      broker.create("events");
      long checksum = fill(broker);
      List<Class<?>> engines =
          List.of(
              VarveDslStoreSuppliers.class,
              BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class);
      double[] ratios = new double[PAIRS];
      for (int pair = 0; pair < PAIRS; pair++) {
        Map<Class<?>, Result> results = new HashMap<>();
        for (Class<?> engine : pair % 2 == 0 ? engines : engines.reversed()) {
          results.put(engine, measure(broker, engine, engine.getSimpleName() + pair, checksum));
          System.out.println(engine.getSimpleName() + " " + results.get(engine));
        }
        ratios[pair] =
            results.get(engines.getFirst()).eventsPerSecond()
                / results.get(engines.getLast()).eventsPerSecond();
      }
      Arrays.sort(ratios);
      System.out.printf(
          "Varve over RocksDB: %.2f (%.2f to %.2f)%n",
          ratios[PAIRS / 2], ratios[0], ratios[PAIRS - 1]);
    }
  }

  /** Returns the sum of the counts that the aggregation must emit. */
  private static long fill(Broker broker) {
    RandomGenerator random = new SplittableRandom(1);
    int[] counts = new int[KEYS];
    long checksum = 0;
    try (KafkaProducer<String, String> input = broker.producer()) {
      for (int event = 0; event < EVENTS; event++) {
        int key = random.nextInt(KEYS);
        checksum += ++counts[key];
        var _ =
            input.send(
                new ProducerRecord<>(
                    "events", "customer-" + key, Long.toHexString(random.nextLong())));
      }
    }
    return checksum;
  }

  private Result measure(Broker broker, Class<?> engine, String name, long checksum)
      throws Exception {
    Map<String, String> config =
        Map.of(
            "application.id",
            name,
            "bootstrap.servers",
            broker.address,
            "state.dir",
            folder.resolve(name).toString(),
            "dsl.store.suppliers.class",
            engine.getName(),
            "producer.batch.size",
            Integer.toString(1 << 18),
            VarveConfig.BUDGET_BYTES,
            Long.toString(BUDGET_BYTES));
    List<String> jvm = List.of("-Xms512m", "-Xmx512m", "-Devents=" + EVENTS);
    try (Instance instance =
        new Instance(Aggregator.class, jvm, config, folder.resolve(name + ".log"))) {
      String[] figures = instance.await("done ").split(" ", -1);
      assertThat(Long.parseLong(figures[0])).as("the sum of all counts").isEqualTo(checksum);
      return new Result(
          Double.parseDouble(figures[1]),
          Double.parseDouble(figures[2]),
          Long.parseLong(figures[3]));
    }
  }

  /** Keeps for each key a count and its latest events. */
  static final class Aggregator {
    private long events;
    private long checksum;
    private long startNanos;
    private long startCpuNanos;

    public static void main(String[] arguments) throws IOException {
      StreamsBuilder builder = new StreamsBuilder();
      Aggregator meter = new Aggregator();
      builder.<String, String>stream("events")
          .groupByKey()
          .aggregate(
              () -> new byte[AGGREGATE_BYTES],
              Aggregator::add,
              Materialized.with(Serdes.String(), Serdes.ByteArray()))
          .toStream()
          .foreach((_, aggregate) -> meter.note(ByteBuffer.wrap(aggregate).getInt()));
      try (KafkaStreams streams = new KafkaStreams(builder.build(), Instance.configOf(arguments))) {
        streams.start();
        System.in.transferTo(OutputStream.nullOutputStream());
      }
    }

    private static byte[] add(String key, String event, byte[] old) {
      ByteBuffer next =
          ByteBuffer.allocate(old.length)
              .putInt(ByteBuffer.wrap(old).getInt() + 1)
              .put(event.getBytes(UTF_8));
      return next.put(old, Integer.BYTES, next.remaining()).array();
    }

    private void note(int count) {
      checksum += count;
      if (++events == WARM_UP_EVENTS) {
        startNanos = System.nanoTime();
        startCpuNanos = cpuNanos();
      } else if (events == EVENTS) {
        double measured = EVENTS - WARM_UP_EVENTS;
        System.out.printf(
            Locale.ROOT,
            "done %d %.0f %.2f %d%n",
            checksum,
            measured * 1e9 / (System.nanoTime() - startNanos),
            (cpuNanos() - startCpuNanos) / 1e3 / measured,
            peakResidentKib() >> 10);
      }
    }

    private static long cpuNanos() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static long peakResidentKib() {
      try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
        return Long.parseLong(
            lines
                .filter(it -> it.startsWith("VmHWM"))
                .findAny()
                .orElseThrow()
                .replaceAll("\\D", ""));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
