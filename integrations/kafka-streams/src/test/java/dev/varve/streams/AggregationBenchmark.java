package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Aggregations on Varve and on Kafka's RocksDB stores, in turns. They run only when they are named:
 * see docs/lab/results.md.
 */
class AggregationBenchmark {
  private static final int KEYS = Integer.getInteger("keys", 1_000_000);
  private static final int EVENTS = Integer.getInteger("events", 3_000_000);
  private static final int PAIRS = Integer.getInteger("pairs", 3);
  private static final int WARM_UP_EVENTS = EVENTS / 3;
  private static final int AGGREGATE_BYTES = 100;

  /** Users who are active at once. About three of each one's events fall into a window. */
  private static final int ACTIVE_KEYS = Integer.getInteger("activeKeys", 100_000);

  private static final int EVENTS_PER_MILLI = 5;
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** A backlog is read far faster than it was written, and must not expire between two emits. */
  private static final Duration RETENTION = Duration.ofHours(1);

  /** The key of records that only close the last windows. */
  private static final String CLOSER = "closer";

  /** Kafka gives each RocksDB store a cache of 50 MiB and three write buffers of 16. */
  private static final long BUDGET_BYTES = (Broker.PARTITIONS * (50L + 3 * 16)) << 20;

  private record Result(double eventsPerSecond, double cpuMicrosPerEvent, long peakResidentMib) {}

  @TempDir Path folder;

  /** The start of a window, a day ago: the broker deletes old records and refuses future ones. */
  private final long firstMilli =
      Instant.now().minus(Duration.ofDays(1)).truncatedTo(ChronoUnit.MINUTES).toEpochMilli();

  @Test
  void run() throws Exception {
    compare(Aggregator.class, AggregationBenchmark::fill);
  }

  @Test
  void emitOnClose() throws Exception {
    compare(WindowedAggregator.class, this::fillWindows);
  }

  private void compare(Class<?> application, ToLongFunction<Broker> input) throws Exception {
    try (Broker broker = new Broker(folder.resolve("broker"))) {
      broker.create("events");
      long checksum = input.applyAsLong(broker);
      List<Class<?>> engines =
          List.of(
              VarveDslStoreSuppliers.class,
              BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class);
      double[] ratios = new double[PAIRS];
      for (int pair = 0; pair < PAIRS; pair++) {
        Map<Class<?>, Result> results = new HashMap<>();
        for (Class<?> engine : pair % 2 == 0 ? engines : engines.reversed()) {
          results.put(
              engine,
              measure(broker, application, engine, engine.getSimpleName() + pair, checksum));
          System.out.println(engine.getSimpleName() + " " + results.get(engine));
        }
        ratios[pair] =
            results.get(engines.getFirst()).eventsPerSecond()
                / results.get(engines.getLast()).eventsPerSecond();
      }
      Arrays.sort(ratios);
      System.out.printf(
          "%s, Varve over RocksDB: %.2f (%.2f to %.2f)%n",
          application.getSimpleName(), ratios[PAIRS / 2], ratios[0], ratios[PAIRS - 1]);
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

  /** Returns the sum of the squares of the counts of all windows. */
  private long fillWindows(Broker broker) {
    RandomGenerator random = new SplittableRandom(1);
    int[] counts = new int[ACTIVE_KEYS];
    long checksum = 0;
    try (KafkaProducer<String, String> input = broker.producer()) {
      for (int event = 0; event < EVENTS; event++) {
        if (event % (EVENTS_PER_MILLI * WINDOW.toMillis()) == 0) {
          Arrays.fill(counts, 0);
        }
        int key = random.nextInt(ACTIVE_KEYS);
        checksum += 2L * counts[key]++ + 1;
        var _ =
            input.send(
                new ProducerRecord<>(
                    "events",
                    null,
                    firstMilli + event / EVENTS_PER_MILLI,
                    "customer-" + key,
                    Long.toHexString(random.nextLong())));
      }
    }
    return checksum;
  }

  private Result measure(
      Broker broker, Class<?> application, Class<?> engine, String name, long checksum)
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
        new Instance(application, jvm, config, folder.resolve(name + ".log"))) {
      if (application == WindowedAggregator.class) {
        closeLastWindows(broker, instance);
      }
      String[] figures = instance.await("done ").split(" ", -1);
      assertThat(Long.parseLong(figures[0])).as("the sum of all counts").isEqualTo(checksum);
      return new Result(
          Double.parseDouble(figures[1]),
          Double.parseDouble(figures[2]),
          Long.parseLong(figures[3]));
    }
  }

  /** Kafka emits only when a record comes after the interval, so this sends them until it has. */
  private void closeLastWindows(Broker broker, Instance instance) throws Exception {
    var _ = instance.await("timed");
    long time = firstMilli + EVENTS / EVENTS_PER_MILLI + WINDOW.plus(GRACE).toMillis();
    try (KafkaProducer<String, String> input = broker.producer()) {
      for (int round = 0; round < 100 && instance.said("done ").isEmpty(); round++) {
        for (int partition = 0; partition < Broker.PARTITIONS; partition++) {
          input.send(new ProducerRecord<>("events", partition, time, CLOSER, "")).get();
        }
        Thread.sleep(500);
      }
    }
  }

  /** Keeps for each key a count and its latest events. */
  static final class Aggregator {
    public static void main(String[] arguments) throws IOException {
      StreamsBuilder builder = new StreamsBuilder();
      Meter meter = new Meter();
      builder.<String, String>stream("events")
          .groupByKey()
          .aggregate(
              () -> new byte[AGGREGATE_BYTES],
              AggregationBenchmark::add,
              Materialized.with(Serdes.String(), Serdes.ByteArray()))
          .toStream()
          .foreach((_, aggregate) -> {
            meter.checksum += ByteBuffer.wrap(aggregate).getInt();
            meter.count();
            meter.reportIf(meter.events == EVENTS);
          });
      serve(builder, arguments);
    }
  }

  /** Does so for each key and minute, and emits closed windows at Kafka's default interval. */
  static final class WindowedAggregator {
    public static void main(String[] arguments) throws IOException {
      StreamsBuilder builder = new StreamsBuilder();
      Meter meter = new Meter();
      builder.<String, String>stream("events")
          .peek((key, _) -> {
            if (!key.equals(CLOSER)) {
              meter.count();
            }
          })
          .groupByKey()
          .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, GRACE))
          .emitStrategy(EmitStrategy.onWindowClose())
          .aggregate(
              () -> new byte[AGGREGATE_BYTES],
              AggregationBenchmark::add,
              Materialized.<String, byte[], WindowStore<Bytes, byte[]>>with(
                      Serdes.String(), Serdes.ByteArray())
                  .withRetention(RETENTION))
          .toStream()
          .foreach((_, aggregate) -> {
            int count = ByteBuffer.wrap(aggregate).getInt();
            meter.checksum += (long) count * count;
            meter.emitted += count;
            meter.reportIf(meter.emitted == EVENTS);
          });
      serve(builder, arguments);
    }
  }

  private static void serve(StreamsBuilder builder, String[] arguments) throws IOException {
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

  /**
   * Times the events after the warm-up. It reads the clocks at even steps: a branch that was first
   * taken at the end of the warm-up would make the JIT throw away the code that is to be timed.
   */
  private static final class Meter {
    private static final int STEP = 1000;

    private final OperatingSystemMXBean system =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final long[] nanos = new long[EVENTS / STEP + 1];
    private final long[] cpuNanos = new long[nanos.length];
    private int events;
    private long emitted;
    private long checksum;
    private String figures = "";

    void count() {
      if (++events % STEP == 0) {
        nanos[events / STEP] = System.nanoTime();
        cpuNanos[events / STEP] = system.getProcessCpuTime();
      }
      if (events == EVENTS) {
        figures = figures(WARM_UP_EVENTS / STEP, EVENTS / STEP);
        System.out.println("timed");
      }
    }

    void reportIf(boolean allIsEmitted) {
      if (allIsEmitted) {
        System.out.println("done " + checksum + " " + figures);
      }
    }

    private String figures(int from, int to) {
      double measured = (double) (to - from) * STEP;
      return String.format(
          Locale.ROOT,
          "%.0f %.2f %d",
          measured * 1e9 / (nanos[to] - nanos[from]),
          (cpuNanos[to] - cpuNanos[from]) / 1e3 / measured,
          peakResidentKib() >> 10);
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
