package dev.varve.typed;

import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.View;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a {@link StoreMap} or one of its views does, on encoded keys: a span of rows in a scope. */
record MapSlice<K, V>(Rows<K, V> rows, Scope scope, Span span) {
  MapSlice<K, V> with(Span other) {
    return new MapSlice<>(rows, scope, other);
  }

  View view() {
    return scope.view(rows.keyspace);
  }

  /** Returns the row that was there. A null value removes it. */
  @Nullable V put(byte[] key, byte @Nullable [] value, @Nullable Instant expiresAt) {
    return write(writer -> {
      Entry old = writer.read(key);
      V previous = rows.valueOf(old);
      writer.write(key, old, value, expiresAt);
      return previous;
    });
  }

  /**
   * Replaces a row's value if the present one, or null, passes a test. Returns the present one. The
   * test is the caller's to repeat, so it must be pure.
   */
  @Nullable V replaceIf(byte[] key, Predicate<@Nullable V> test, byte @Nullable [] value) {
    return write(writer -> {
      Entry old = writer.read(key);
      V present = rows.valueOf(old);
      if (test.test(present)) {
        writer.replace(key, old, value);
      }
      return present;
    });
  }

  /** Where a row's value, or null, passes a test, replaces it by a function. Returns the result. */
  @Nullable V computeIf(
      byte[] key, Predicate<@Nullable V> test, Function<@Nullable V, @Nullable V> function) {
    return write(writer -> {
      Entry old = writer.read(key);
      V present = rows.valueOf(old);
      if (!test.test(present)) {
        return present;
      }
      V result = function.apply(present);
      // The function may have written the row itself, and with it other entries.
      old = writer.hasIndexes() ? writer.read(key) : old;
      writer.replace(key, old, result == null ? null : rows.values.encode(result));
      return result;
    });
  }

  /** Writes keys and values in turn, with no read unless an index needs it. */
  void putAll(List<byte[]> encoded) {
    var _ =
        write(writer -> {
          for (int i = 0; i < encoded.size(); i += 2) {
            byte[] key = encoded.get(i);
            writer.write(
                key, writer.hasIndexes() ? writer.read(key) : null, encoded.get(i + 1), null);
          }
          return writer;
        });
  }

  Map.@Nullable Entry<K, V> first() {
    try (Cursor cursor = view().cursor(span.range())) {
      return span.step(cursor) ? entry(cursor.key(), cursor.value()) : null;
    }
  }

  @Nullable K firstKey() {
    try (Cursor cursor = view().cursor(span.range())) {
      return span.step(cursor) ? rows.key(cursor.key()) : null;
    }
  }

  Map.@Nullable Entry<K, V> pollFirst() {
    return write(writer -> {
      try (Cursor cursor = writer.view().cursor(span.range())) {
        if (!span.step(cursor)) {
          return null;
        }
        Map.Entry<K, V> first = entry(cursor.key(), cursor.value());
        writer.replace(cursor.key(), writer.read(cursor.key()), null);
        return first;
      }
    });
  }

  /** Only the rows of a part of the map tell which index entries are theirs. */
  void clear() {
    Steps.run(
        scope,
        (transaction, from, maxRows) -> {
          Rows<K, V>.Writer writer = rows.writer(transaction);
          Range rest = span.range().intersect(Range.from(from));
          if (span.isAll() || !writer.hasIndexes()) {
            writer.deleteRange(rest);
            return null;
          }
          return Steps.visit(
              writer.view(), rest, maxRows, row -> writer.replace(row.key(), row, null));
        });
  }

  private Map.Entry<K, V> entry(byte[] key, byte[] value) {
    return new AbstractMap.SimpleImmutableEntry<>(rows.key(key), rows.value(value));
  }

  private <R extends @Nullable Object> R write(Function<Rows<K, V>.Writer, R> writes) {
    return scope.write(transaction -> writes.apply(rows.writer(transaction)));
  }
}
