package dev.varve.streams.differential;

import java.util.Iterator;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;

/** Turns what Kafka returns into text that can be compared and read. */
final class Text {
  /** A run of one character is written as a count from this length on. */
  private static final int LONG_RUN = 32;

  private Text() {}

  /** Reads an iterator to its end, and closes it. */
  static String of(Object it) {
    return switch (it) {
      case null -> "null";
      case String text -> escape(text);
      case byte[] bytes -> escape(Latin1.text(bytes));
      case Number number -> number.toString();
      case Windowed<?> key -> of(key.key()) + "@" + key.window().start() + "/" + key.window().end();
      case KeyValue<?, ?> row -> of(row.key) + "=" + of(row.value);
      case ValueAndTimestamp<?> value -> of(value.value()) + " at " + value.timestamp();
      case ValueTimestampHeaders<?> value ->
          of(value.value()) + " at " + value.timestamp() + " " + of(value.headers());
      case AggregationWithHeaders<?> value -> of(value.aggregation()) + " " + of(value.headers());
      case Header header -> header.key() + ":" + of(header.value());
      case Position position -> position(position);
      case KeyValueIterator<?, ?> rows -> rows(rows);
      case Iterable<?> items -> list(items.iterator());
      default -> throw new AssertionError("No text for " + it.getClass());
    };
  }

  private static String rows(KeyValueIterator<?, ?> rows) {
    try (rows) {
      StringJoiner all = new StringJoiner(", ", "[", "]");
      while (rows.hasNext()) {
        Object peeked = rows.peekNextKey();
        KeyValue<?, ?> row = rows.next();
        all.add(of(row) + (row.key.equals(peeked) ? "" : " after a peek at " + of(peeked)));
      }
      return all.toString();
    }
  }

  /** As {@link #of}, but does not peek, which Kafka's iterator for some window queries cannot. */
  static String ofResult(Object result) {
    if (result instanceof KeyValueIterator<?, ?> rows) {
      try (rows) {
        return list(rows);
      }
    }
    return of(result);
  }

  private static String list(Iterator<?> items) {
    StringJoiner all = new StringJoiner(", ", "[", "]");
    items.forEachRemaining(item -> all.add(of(item)));
    return all.toString();
  }

  private static String position(Position position) {
    StringJoiner all = new StringJoiner(", ", "[", "]");
    for (String topic : new TreeSet<>(position.getTopics())) {
      all.add(topic + new TreeMap<>(position.getPartitionPositions(topic)));
    }
    return all.toString();
  }

  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder("'");
    int at = 0;
    while (at < text.length()) {
      char c = text.charAt(at);
      int end = at + 1;
      while (end < text.length() && text.charAt(end) == c) {
        end++;
      }
      String one = c >= ' ' && c <= '~' ? String.valueOf(c) : "%" + hex(c);
      escaped.append(end - at < LONG_RUN ? one.repeat(end - at) : one + "{" + (end - at) + "}");
      at = end;
    }
    return escaped.append('\'').toString();
  }

  private static String hex(char c) {
    return Integer.toHexString(0x100 | c).substring(1);
  }
}
