package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real broker and its controller in this JVM, which listen on 127.0.0.1 alone. */
final class Broker implements AutoCloseable {
  static final int PARTITIONS = 4;

  private static final String HOST = "127.0.0.1";

  final String address;

  private final KafkaRaftServer server;

  Broker(Path folder) throws Exception {
    String controller;
    InetAddress host = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (ServerSocket one = new ServerSocket(0, 1, host);
        ServerSocket other = new ServerSocket(0, 1, host)) {
      address = HOST + ":" + one.getLocalPort();
      controller = HOST + ":" + other.getLocalPort();
    }
    Map<String, String> config = new HashMap<>();
    config.put("node.id", "1");
    config.put("process.roles", "broker,controller");
    config.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    config.put("controller.listener.names", "CONTROLLER");
    config.put("controller.quorum.voters", "1@" + controller);
    config.put("log.dirs", folder.toString());
    config.put("log.cleaner.dedupe.buffer.size", "2000000");
    config.put("group.initial.rebalance.delay.ms", "0");
    for (String one :
        List.of(
            "offsets.topic.num.partitions",
            "offsets.topic.replication.factor",
            "transaction.state.log.num.partitions",
            "transaction.state.log.replication.factor",
            "transaction.state.log.min.isr")) {
      config.put(one, "1");
    }
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .run();
    server = new KafkaRaftServer(new KafkaConfig(config), Time.SYSTEM);
    server.startup();
  }

  /**
   * Returns once every partition takes writes. A producer whose first batch is turned away can
   * retry it out of sequence until it expires.
   */
  void create(String... topics) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
      admin
          .createTopics(
              Stream.of(topics).map(name -> new NewTopic(name, PARTITIONS, (short) 1)).toList())
          .all()
          .get();
    }
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", address),
            Serdes.String().deserializer(),
            Serdes.String().deserializer())) {
      // Only a leader answers this, and the consumer asks until all have.
      consumer.endOffsets(Stream.of(topics).flatMap(it -> partitionsOf(it).stream()).toList());
    }
  }

  static List<TopicPartition> partitionsOf(String topic) {
    return IntStream.range(0, PARTITIONS).mapToObj(it -> new TopicPartition(topic, it)).toList();
  }

  KafkaProducer<String, String> producer() {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", address, "batch.size", 1 << 18),
        Serdes.String().serializer(),
        Serdes.String().serializer());
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
