package dev.varve.streams.differential;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * Stands in for the broker: topics of one partition, whose records and offsets outlive restarts.
 */
final class Topics {
  private final Map<String, List<ProducerRecord<byte[], byte[]>>> logs = new HashMap<>();

  /** Returns the record as a consumer gets it. */
  ConsumerRecord<byte[], byte[]> append(ProducerRecord<byte[], byte[]> record) {
    List<ProducerRecord<byte[], byte[]>> log =
        logs.computeIfAbsent(record.topic(), _ -> new ArrayList<>());
    log.add(record);
    return consumed(record, log.size() - 1);
  }

  List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    logs.getOrDefault(topic, List.of()).forEach(it -> records.add(consumed(it, records.size())));
    return records;
  }

  /**
   * A changelog that restores its store exactly. A store with headers would keep those that carry
   * the position, so they move to a last record, which deletes a key that is never used.
   */
  List<ConsumerRecord<byte[], byte[]>> readAsWritten(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = read(topic);
    records.forEach(it -> it.headers().remove("v").remove("c"));
    if (!records.isEmpty()) {
      ProducerRecord<byte[], byte[]> last = logs.get(topic).getLast();
      byte[] unused = Latin1.bytes("unused" + Latin1.text(last.key()));
      records.add(
          consumed(
              new ProducerRecord<>(topic, 0, last.timestamp(), unused, null, last.headers()),
              records.size()));
    }
    return records;
  }

  private static ConsumerRecord<byte[], byte[]> consumed(
      ProducerRecord<byte[], byte[]> record, long offset) {
    return new ConsumerRecord<>(
        record.topic(),
        0,
        offset,
        requireNonNullElse(record.timestamp(), ConsumerRecord.NO_TIMESTAMP),
        TimestampType.CREATE_TIME,
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        record.key(),
        record.value(),
        new RecordHeaders(record.headers().toArray()),
        Optional.empty());
  }
}
