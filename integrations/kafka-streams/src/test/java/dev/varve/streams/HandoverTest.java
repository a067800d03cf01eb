package dev.varve.streams;

import static dev.varve.streams.Task.bytes;
import static dev.varve.streams.Task.key;
import static dev.varve.streams.Task.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.internals.StateDirectory;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application moves between RocksDB and Varve on one state folder, with no step by hand. */
class HandoverTest {
  private static final Class<?> ROCKS = BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class;
  private static final Class<?> VARVE = VarveDslStoreSuppliers.class;
  private static final int KEYS = 12;

  @TempDir Path folder;

  @Test
  void neitherStoreTakesTheOthersOffsetsOrResumesFromAStaleCopy() throws Exception {
    List<Class<?>> lives = List.of(VARVE, ROCKS, VARVE, VARVE, ROCKS);
    long now = System.currentTimeMillis(); // The broker deletes the changelog of old windows.
    try (Broker broker = new Broker(folder.resolve("broker"));
        KafkaProducer<String, String> input = broker.producer()) {
      broker.create("events", "names");
      for (int life = 0; life < lives.size(); life++) {
        input.send(new ProducerRecord<>("names", 0, "life" + life, "")).get();
        BlockingQueue<Long> counts = new LinkedBlockingQueue<>();
        RestoreStarts restores = new RestoreStarts();
        try (KafkaStreams streams =
            new KafkaStreams(topology(counts), config(broker, lives.get(life)))) {
          streams.setGlobalStateRestoreListener(restores);
          streams.start();
          if (life > 0 && lives.get(life - 1).equals(lives.get(life))) {
            assertThat(offsetSums(streams).get(new TaskId(0, 0)))
                .as("what the group is told")
                .isPositive();
          }
          for (int key = 0; key < KEYS; key++) {
            input.send(new ProducerRecord<>("events", 0, now, "key" + key, "")).get();
          }

          for (int result = 0; result < 2 * KEYS; result++) {
            assertThat(counts.poll(2, TimeUnit.MINUTES)).as("life %s", life).isEqualTo(life + 1);
          }
          ReadOnlyKeyValueStore<String, String> names =
              streams.store(
                  StoreQueryParameters.fromNameAndType(
                      "names", QueryableStoreTypes.keyValueStore()));
          try (KeyValueIterator<String, String> rows = names.all()) {
            assertThat(rows).toIterable().hasSize(life + 1);
          }
        }
        boolean resumes = life > 0 && lives.get(life - 1).equals(lives.get(life));
        assertThat(restores.offsets)
            .as("life %s", life)
            .containsOnlyKeys("counts", "windows", "names")
            .allSatisfy((store, offset) -> assertThat(offset > 0).as(store).isEqualTo(resumes));
        assertThat(folder.resolve("state/app/0_0/.checkpoint")).exists();
      }
    }
  }

  @Test
  void copiesThatNoChangelogCouldRestoreAreLeftAlone() {
    try (Task task = new Task(folder, Map.of())) {
      for (String expected : Arrays.asList(null, "kept")) {
        for (var supplier :
            List.of(Stores.persistentKeyValueStore("store"), VarveStores.keyValueStore("store"))) {
          KeyValueStore<Bytes, byte[]> store = task.open(supplier.get());
          assertThat(store.get(key("a"))).isEqualTo(expected == null ? null : bytes(expected));
          store.put(key("a"), bytes("kept"));
          store.close();
        }
      }
    }
  }

  @Test
  void aStoreOfTheLongestNameMoves() {
    String name = "n".repeat(249);
    try (Task task = new Task(folder, Map.of()).logging(name)) {
      task.open(Stores.persistentKeyValueStore(name).get()).close();
      task.open(VarveStores.keyValueStore(name).get());

      assertThat(folder.resolve("rocksdb")).isEmptyDirectory();
    }
  }

  /** The release that wrote it left RocksDB's copy lying, so that says nothing about its age. */
  @Test
  void stateOfLayoutOneIsNotTakenForStale() throws IOException {
    Path state = folder.resolve("copy");
    Task.copy(GoldenStateTest.versions().getFirst().resolve(GoldenState.TASK), state);
    try (Task task = new Task(state, Map.of()).logging("key-value")) {
      task.open(Stores.persistentKeyValueStore("key-value").get()).close();

      assertThat(valuesOf(task.open(VarveStores.keyValueStore("key-value").get()).all()))
          .hasSize(4);
      assertThat(state.resolve("rocksdb")).isEmptyDirectory();
    }
  }

  private static Map<TaskId, Long> offsetSums(KafkaStreams streams)
      throws ReflectiveOperationException {
    Field directory = KafkaStreams.class.getDeclaredField("stateDirectory");
    directory.setAccessible(true);
    return ((StateDirectory) directory.get(streams)).taskOffsetSums();
  }

  private Properties config(Broker broker, Class<?> suppliers) throws IOException {
    return Instance.configOf(
        new String[] {
          "application.id=app",
          "bootstrap.servers=" + broker.address,
          "state.dir=" + folder.resolve("state"),
          "dsl.store.suppliers.class=" + suppliers.getName(),
          "upgrade.from=4.2",
          "poll.ms=10",
          "group.instance.id=one" // So that no life waits for the session of the last.
        });
  }

  private static Topology topology(BlockingQueue<Long> counts) {
    StreamsBuilder builder = new StreamsBuilder();
    KGroupedStream<String, String> events = builder.<String, String>stream("events").groupByKey();
    events.count(Materialized.as("counts")).toStream().foreach((_, count) -> counts.add(count));
    events
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofDays(1)))
        .count(Materialized.as("windows"))
        .toStream()
        .foreach((_, count) -> counts.add(count));
    builder.globalTable("names", Materialized.as("names"));
    return builder.build();
  }

  /** Where each store began to restore the one partition that has records. */
  private static final class RestoreStarts implements StateRestoreListener {
    final Map<String, Long> offsets = new ConcurrentHashMap<>();

    @Override
    public void onRestoreStart(TopicPartition partition, String store, long start, long end) {
      if (partition.partition() == 0) {
        offsets.put(store, start);
      }
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long end, long count) {}

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long count) {}
  }
}
