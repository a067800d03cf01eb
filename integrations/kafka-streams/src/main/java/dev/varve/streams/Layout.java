package dev.varve.streams;

import dev.varve.error.StoreException;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/**
 * How a store's rows lie. Each commit records it as text, which must not change even if Kafka
 * renames a format.
 *
 * <p>An example is "window store of timestamped values in segments of 60000 ms, by time and key".
 * {@link #TEXT} has all the forms.
 *
 * @param segments null for a key-value store, whose rows have the keys of the changelog
 */
record Layout(DslStoreFormat format, @Nullable Segments segments) {
  private static final Map<DslStoreFormat, String> FORMATS =
      Map.of(
          DslStoreFormat.PLAIN, "plain",
          DslStoreFormat.TIMESTAMPED, "timestamped",
          DslStoreFormat.HEADERS, "headers");
  private static final Pattern TEXT =
      Pattern.compile(
          "(key-value|window|session) store of (plain|timestamped|headers) values"
              + "(?: in segments of (\\d+) ms(, by time( and key)?)?)?");

  static Layout parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new StoreException("The store has an unknown layout: " + text);
    }
    DslStoreFormat format =
        FORMATS.keySet().stream()
            .filter(it -> parts.group(2).equals(FORMATS.get(it)))
            .findAny()
            .orElseThrow();
    if (parts.group(3) == null) {
      return new Layout(format, null);
    }
    Segments.Order order =
        parts.group(4) == null
            ? Segments.Order.KEY
            : parts.group(5) == null ? Segments.Order.TIME : Segments.Order.TIME_AND_KEY;
    return new Layout(
        format,
        new Segments(parts.group(1).equals("session"), Long.parseLong(parts.group(3)), order));
  }

  String type() {
    return segments == null ? "key-value" : segments.hasSessions() ? "session" : "window";
  }

  /** Passes on the rows that one record of the changelog makes. A null value deletes. */
  void write(byte[] key, byte @Nullable [] value, BiConsumer<byte[], byte @Nullable []> rows) {
    if (segments == null) {
      rows.accept(key, value);
      return;
    }
    // A crash between the two may leave an index entry without its row, but never the reverse.
    boolean isIndexed = segments.order() == Segments.Order.TIME_AND_KEY;
    if (isIndexed && value != null) {
      rows.accept(segments.keyFirst(key), new byte[0]);
    }
    rows.accept(segments.rowKey(key), value);
    if (isIndexed && value == null) {
      rows.accept(segments.keyFirst(key), null);
    }
  }

  @Override
  public String toString() {
    String values = type() + " store of " + FORMATS.get(format) + " values";
    if (segments == null) {
      return values;
    }
    String order =
        switch (segments.order()) {
          case KEY -> "";
          case TIME -> ", by time";
          case TIME_AND_KEY -> ", by time and key";
        };
    return values + " in segments of " + segments.intervalMs() + " ms" + order;
  }
}
