package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.jspecify.annotations.Nullable;

/** A store whose rows have a time, and expire by it. */
abstract class SegmentedStore extends BytesStore implements WithRetentionPeriod {
  final Segments segments;

  SegmentedStore(StoreCore core, IsolationLevel isolation) {
    super(core, isolation);
    segments = requireNonNull(core.layout.segments());
  }

  @Override
  public long retentionPeriod() {
    return core.retentionMs;
  }

  /**
   * The rows within inclusive bounds of time, expired or not, in the order in which they lie.
   *
   * @param keys makes the key to return from the changelog's, or null to pass over the row
   */
  <K> RowIterator<K> scanTimes(
      long earliest, long latest, boolean forward, Function<byte[], @Nullable K> keys) {
    return scan(
        segments.order() != Segments.Order.KEY, null, null, earliest, latest, forward, keys);
  }

  /** Those that have not expired and are within inclusive bounds of key too, by key if it can. */
  <K> RowIterator<K> scanKeys(
      @Nullable Bytes from,
      @Nullable Bytes to,
      long earliest,
      long latest,
      boolean forward,
      Function<byte[], @Nullable K> keys) {
    long live = Math.max(earliest, core.earliestLive());
    return scan(segments.order() == Segments.Order.TIME, from, to, live, latest, forward, keys);
  }

  private <K> RowIterator<K> scan(
      boolean byTime,
      @Nullable Bytes from,
      @Nullable Bytes to,
      long earliest,
      long latest,
      boolean forward,
      Function<byte[], @Nullable K> keys) {
    long first = Math.max(0, earliest);
    List<Span> spans = new ArrayList<>();
    if (!RowIterator.isInverted(from, to)) {
      for (long segment : core.segmentsBetween(first, latest)) {
        spans.add(
            byTime
                ? segments.byTime(segment, first, latest)
                : segments.byKey(segment, from, to, first, latest));
      }
    }
    byte[] soleKey = byTime && from != null && from.equals(to) ? from.get() : null;
    RowIterator.Search<K> search =
        (cursor, rowByKey) -> {
          byte[] stored = cursor.next();
          while (stored != null) {
            byte[] key = segments.changelogKey(stored);
            long time = segments.timeOf(key);
            boolean isWithin =
                first <= time && time <= latest && segments.hasKeyWithin(key, from, to);
            K found = isWithin ? keys.apply(key) : null;
            if (found != null) {
              byte[] value =
                  segments.isIndexEntry(stored)
                      ? rowByKey.apply(segments.rowKey(key))
                      : cursor.value();
              if (value != null) {
                return new KeyValue<>(found, value);
              }
            }
            byte[] bound = soleKey == null ? null : segments.skipToKey(stored, soleKey, forward);
            stored = bound == null ? cursor.next() : cursor.skipTo(bound);
          }
          return null;
        };
    RowIterator<K> rows =
        new RowIterator<>(core, isolation, new RowIterator.Plan<>(spans, forward, search, true));
    return isolation == IsolationLevel.READ_COMMITTED ? rows.started() : rows;
  }
}
