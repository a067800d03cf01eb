package dev.varve.streams;

import dev.varve.Batch;
import dev.varve.Store;
import dev.varve.error.StoreException;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.internals.Utils;

/** Copies rows into another layout, for a new retention, order or format of values. */
record Migration(Layout from, Layout to) {
  /** Throws if the rows would lose what no changelog could give back. */
  void check(Path folder, boolean hasChangelog) {
    if (!from.type().equals(to.type())) {
      throw new StoreException(
          "%s holds a %s store, not a %s store; give the new store another name"
              .formatted(folder, from.type(), to.type()));
    }
    boolean loses =
        (hasHeaders(from) && !hasHeaders(to)) || (hasTimestamps(from) && !hasTimestamps(to));
    if (loses && !hasChangelog) {
      throw new StoreException(
          "%s holds a %s, and has no changelog to keep what a %s would drop; go back to that format, or delete the folder"
              .formatted(folder, from, to));
    }
  }

  void copy(Store store, Rows source, Rows target) {
    Segments old = from.segments();
    Batch batch = new Batch();
    try (RowCursor rows = source.latest().cursor(Span.ALL, true)) {
      for (byte[] stored = rows.next(); stored != null; stored = rows.next()) {
        if (old == null || !old.isIndexEntry(stored)) {
          to.write(
              old == null ? stored : old.changelogKey(stored),
              convert(rows.value()),
              (key, value) -> target.write(batch, key, value));
          CommittedRows.writeIfLarge(store, batch);
        }
      }
    }
    store.write(batch);
  }

  /** A value is its headers after their length, its timestamp, and the application's bytes. */
  private byte[] convert(byte[] value) {
    if (from.format() == to.format()) {
      return value;
    }
    // Despite its name, this only takes off the headers.
    byte[] rest = hasHeaders(from) ? Utils.rawAggregation(value) : value;
    if (hasTimestamps(from) && !hasTimestamps(to)) {
      rest = Arrays.copyOfRange(rest, Long.BYTES, rest.length);
    }
    if (!hasTimestamps(from) && hasTimestamps(to)) {
      rest = TimestampedBytesStore.convertToTimestampedFormat(rest);
    }
    return hasHeaders(to) ? HeadersBytesStore.convertToHeaderFormat(rest) : rest;
  }

  private static boolean hasHeaders(Layout layout) {
    return layout.format() == DslStoreFormat.HEADERS;
  }

  private static boolean hasTimestamps(Layout layout) {
    Segments segments = layout.segments();
    return layout.format() != DslStoreFormat.PLAIN && (segments == null || !segments.hasSessions());
  }
}
