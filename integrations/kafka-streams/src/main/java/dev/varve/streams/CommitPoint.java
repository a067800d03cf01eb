package dev.varve.streams;

import dev.varve.error.StoreException;
import dev.varve.keys.KeyBuilder;
import dev.varve.keys.KeyReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;

/**
 * What a store knows of its last commit. It is one row, written in order with the data.
 *
 * @param kind how the rows are laid out; a store of another kind cannot read them
 * @param streamTime the latest time of any row so far, or -1
 * @param isOvertaken whether writes have followed that may be aborted, and cannot be undone
 */
record CommitPoint(
    String kind,
    Map<TopicPartition, Long> offsets,
    Position position,
    long streamTime,
    boolean isOvertaken) {
  private static final int VERSION = 1;

  static CommitPoint start(String kind) {
    return new CommitPoint(kind, Map.of(), Position.emptyPosition(), -1, false);
  }

  CommitPoint overtaken() {
    return new CommitPoint(kind, offsets, position, streamTime, true);
  }

  byte[] encode() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    for (String topic : position.getTopics()) {
      position
          .getPartitionPositions(topic)
          .forEach(
              (partition, offset) -> positions.put(new TopicPartition(topic, partition), offset));
    }
    KeyBuilder out = KeyBuilder.start().addInt(VERSION).addString(kind);
    return write(write(out, offsets), positions)
        .addLong(streamTime)
        .addBoolean(isOvertaken)
        .build();
  }

  static CommitPoint decode(byte[] bytes) {
    KeyReader in = KeyReader.of(bytes);
    if (in.readInt() != VERSION) {
      throw new StoreException("The store was written by a newer version of varve-kafka-streams");
    }
    String kind = in.readString();
    Map<TopicPartition, Long> offsets = read(in);
    Position position = Position.emptyPosition();
    read(in).forEach((it, offset) -> position.withComponent(it.topic(), it.partition(), offset));
    return new CommitPoint(kind, offsets, position, in.readLong(), in.readBoolean());
  }

  private static KeyBuilder write(KeyBuilder out, Map<TopicPartition, Long> offsets) {
    KeyBuilder rest = out.addInt(offsets.size());
    for (Map.Entry<TopicPartition, Long> it : offsets.entrySet()) {
      rest =
          rest.addString(it.getKey().topic())
              .addInt(it.getKey().partition())
              .addLong(it.getValue());
    }
    return rest;
  }

  private static Map<TopicPartition, Long> read(KeyReader in) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      offsets.put(new TopicPartition(in.readString(), in.readInt()), in.readLong());
    }
    return offsets;
  }
}
