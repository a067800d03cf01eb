package dev.varve.streams.differential;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.GlobalStateUpdateTask;
import org.apache.kafka.streams.processor.internals.StateDirectory;
import org.apache.kafka.streams.processor.internals.StreamTask;

/**
 * One life of an application. Kafka's test driver sets up the task, but would commit after every
 * record, restore nothing and delete the state at the end. So this drives the task itself.
 */
final class Driver implements AutoCloseable {
  /** A few records share each interval at which closed windows are emitted. */
  private static final long MILLIS_PER_INPUT = 300;

  private final TopologyTestDriver kafka;
  private final StreamTask task;
  private final GlobalStateUpdateTask globalTask;
  private final MockProducer<byte[], byte[]> producer;
  private final Topics topics;
  private final Consumer<ProducerRecord<byte[], byte[]>> listener;
  private int delivered;
  private long wallClock;

  @SuppressWarnings({"unchecked", "deprecation", "removal"}) // Kafka 4.3 has only this constructor.
  Driver(
      Topology topology,
      Properties config,
      Topics topics,
      Consumer<ProducerRecord<byte[], byte[]>> listener) {
    this.topics = topics;
    this.listener = listener;
    kafka = new TopologyTestDriver(topology, config, Instant.EPOCH);
    task = Private.get(kafka, "task", StreamTask.class);
    globalTask = Private.get(kafka, "globalStateTask", GlobalStateUpdateTask.class);
    producer = Private.get(kafka, "producer", MockProducer.class);
    Private.set(
        kafka,
        "stateDirectory",
        new StateDirectory(new StreamsConfig(config), Time.SYSTEM, false, false) {
          @Override
          public synchronized void clean() {}
        });
  }

  Map<String, StateStore> stores() {
    return new TreeMap<>(kafka.getAllStateStores());
  }

  Set<TopicPartition> changelogs() {
    return task.changelogPartitions();
  }

  /** Stores in memory replay their changelogs, and the others what {@code persistent} gives. */
  void restore(Function<String, List<ConsumerRecord<byte[], byte[]>>> persistent) {
    for (TopicPartition changelog : changelogs()) {
      Object metadata = Private.call(task.stateManager(), "storeMetadata", changelog);
      List<ConsumerRecord<byte[], byte[]>> records =
          ((StateStore) Private.call(metadata, "store")).persistent()
              ? persistent.apply(changelog.topic())
              : topics.read(changelog.topic());
      Private.call(task.stateManager(), "restore", metadata, records, OptionalLong.of(0));
    }
  }

  void send(ProducerRecord<byte[], byte[]> input) {
    wallClock += MILLIS_PER_INPUT;
    ConsumerRecord<byte[], byte[]> record = topics.append(input);
    if (!enqueue(record)) {
      globalTask.update(record);
    }
    work();
  }

  void commit() {
    Private.call(kafka, "commit", task.prepareCommit(true));
    task.postCommit(false);
    if (globalTask != null) {
      globalTask.flushState();
    }
    work();
  }

  /** Commits until no record is on its way through a repartition topic. */
  void settle() {
    do {
      commit();
    } while (task.commitNeeded());
  }

  private void work() {
    do {
      deliver();
    } while (task.process(wallClock));
  }

  /** Under exactly-once, the producer shows only what has been committed. */
  private void deliver() {
    List<ProducerRecord<byte[], byte[]>> sent = producer.history();
    for (ProducerRecord<byte[], byte[]> record : sent.subList(delivered, sent.size())) {
      listener.accept(record);
      var _ = enqueue(topics.append(record));
    }
    delivered = sent.size();
  }

  private boolean enqueue(ConsumerRecord<byte[], byte[]> record) {
    TopicPartition partition = new TopicPartition(record.topic(), 0);
    if (!task.inputPartitions().contains(partition)) {
      return false;
    }
    task.addRecords(partition, List.of(record));
    return true;
  }

  /** Closes the stores whatever state a failure has left the task in. */
  void abandon() {
    for (StateStore store : stores().values()) {
      try {
        store.close();
      } catch (RuntimeException e) {
        // The first failure is the one to report.
      }
    }
  }

  @Override
  public void close() {
    // Kafka's driver would deliver these again.
    producer.clear();
    kafka.close();
  }
}
