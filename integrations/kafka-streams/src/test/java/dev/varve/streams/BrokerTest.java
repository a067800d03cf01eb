package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerTest {
  @Test
  void aCreatedTopicTakesItsFirstWritesWithoutARetry(@TempDir Path folder) throws Exception {
    // So many that the broker is still opening their logs when the controller answers.
    String[] topics = IntStream.range(0, 25).mapToObj(it -> "topic" + it).toArray(String[]::new);
    try (Broker broker = new Broker(folder);
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address, "retries", 0),
                Serdes.String().serializer(),
                Serdes.String().serializer())) {
      broker.create(topics);
      List<Future<RecordMetadata>> writes = new ArrayList<>();
      for (String topic : topics) {
        for (int partition = 0; partition < Broker.PARTITIONS; partition++) {
          writes.add(producer.send(new ProducerRecord<>(topic, partition, "key", "")));
        }
      }
      for (Future<RecordMetadata> write : writes) {
        assertThat(write.get().offset()).isZero();
      }
    }
  }
}
