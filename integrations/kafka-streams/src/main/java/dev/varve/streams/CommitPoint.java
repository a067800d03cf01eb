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
 * <p>The row is these fields of {@link KeyBuilder}:
 *
 * <pre>
 * row                | version: int, 2 | layout: String | offsets | position | generation: int |
 *                    | is only copy: boolean | is overtaken: boolean |
 * offsets, position  | count: int | entries, in any order |
 * entry              | topic: String | partition: int | offset: long |
 * </pre>
 *
 * <p>The offsets say how far the rows reflect each changelog partition, and the position says so
 * for each input partition. Version 1 has an ignored long in place of the generation and "is only
 * copy".
 *
 * <p>An open empties the store if it is overtaken, or if it was the only copy and RocksDB has one
 * again.
 *
 * @param generation how often the rows have been migrated, which names their keyspace
 * @param isOnlyCopy whether RocksDB's copy of the store was gone by then; see {@link Handover}
 * @param isOvertaken whether writes have followed that may be aborted, and cannot be undone
 */
record CommitPoint(
    Layout layout,
    int generation,
    Map<TopicPartition, Long> offsets,
    Position position,
    boolean isOnlyCopy,
    boolean isOvertaken) {
  private static final int VERSION = 2;

  static CommitPoint start(Layout layout) {
    return new CommitPoint(layout, 0, Map.of(), Position.emptyPosition(), false, false);
  }

  CommitPoint at(Map<TopicPartition, Long> newOffsets, Position newPosition) {
    return new CommitPoint(layout, generation, newOffsets, newPosition, isOnlyCopy, false);
  }

  CommitPoint restoredTo(Position newPosition) {
    return new CommitPoint(layout, generation, offsets, newPosition, isOnlyCopy, isOvertaken);
  }

  CommitPoint overtaken() {
    return new CommitPoint(layout, generation, offsets, position, isOnlyCopy, true);
  }

  CommitPoint asOnlyCopy(boolean isSo) {
    return new CommitPoint(layout, generation, offsets, position, isSo, isOvertaken);
  }

  CommitPoint migratedTo(Layout newLayout) {
    return new CommitPoint(newLayout, generation + 1, offsets, position, isOnlyCopy, isOvertaken);
  }

  String rowsName() {
    return generation == 0 ? "rows" : "rows." + generation;
  }

  byte[] encode() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    for (String topic : position.getTopics()) {
      position
          .getPartitionPositions(topic)
          .forEach(
              (partition, offset) -> positions.put(new TopicPartition(topic, partition), offset));
    }
    KeyBuilder out = KeyBuilder.start().addInt(VERSION).addString(layout.toString());
    return write(write(out, offsets), positions)
        .addInt(generation)
        .addBoolean(isOnlyCopy)
        .addBoolean(isOvertaken)
        .build();
  }

  static CommitPoint decode(byte[] bytes) {
    KeyReader in = KeyReader.of(bytes);
    int version = in.readInt();
    if (version > VERSION) {
      throw new StoreException("The store was written by a newer version of varve-kafka-streams");
    }
    Layout layout = Layout.parse(in.readString());
    Map<TopicPartition, Long> offsets = read(in);
    Position position = Position.emptyPosition();
    read(in).forEach((it, offset) -> position.withComponent(it.topic(), it.partition(), offset));
    if (version == 1) {
      var _ = in.readLong(); // Its stream time.
      return new CommitPoint(layout, 0, offsets, position, false, in.readBoolean());
    }
    return new CommitPoint(
        layout, in.readInt(), offsets, position, in.readBoolean(), in.readBoolean());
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
