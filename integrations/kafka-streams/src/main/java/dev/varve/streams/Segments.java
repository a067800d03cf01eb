package dev.varve.streams;

import dev.varve.Range;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Groups the rows of windows or sessions by time, so that one range delete drops those that have
 * expired. A row's key is its segment and then its key in the changelog, which is the order that
 * Kafka's record cache expects of a store.
 *
 * @param suffixBytes what follows the application's key in the changelog. It starts with the time
 */
record Segments(long retentionMs, int suffixBytes) {
  private static final long MIN_INTERVAL_MS = 60_000;

  static Segments ofWindows(long retentionMs) {
    return new Segments(retentionMs, Long.BYTES + Integer.BYTES);
  }

  static Segments ofSessions(long retentionMs) {
    return new Segments(retentionMs, 2 * Long.BYTES);
  }

  /** As for Kafka's own stores, so that at most four are ever live. */
  long intervalMs() {
    return Math.max(retentionMs / 2, MIN_INTERVAL_MS);
  }

  long segmentOf(long time) {
    return Math.max(0, time) / intervalMs();
  }

  long oldestLive(long streamTime) {
    return segmentOf(streamTime - retentionMs);
  }

  /** Of a key in the changelog, or of a row's. */
  long timeOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - suffixBytes);
  }

  byte[] rowKey(byte[] changelogKey) {
    return keyIn(segmentOf(timeOf(changelogKey)), changelogKey.length).put(changelogKey).array();
  }

  byte[] changelogKey(byte[] rowKey) {
    return Arrays.copyOfRange(rowKey, Long.BYTES, rowKey.length);
  }

  Range before(long segment) {
    return Range.until(keyIn(segment, 0).array());
  }

  /** Whether a row's own key lies within bounds, which are inclusive and may be absent. */
  boolean hasKeyWithin(byte[] rowKey, @Nullable Bytes from, @Nullable Bytes to) {
    return (from == null || compareKey(rowKey, from.get()) >= 0)
        && (to == null || compareKey(rowKey, to.get()) <= 0);
  }

  /** Ascending ranges that have all rows within the bounds, and maybe more. */
  List<Range> ranges(
      @Nullable Bytes from, @Nullable Bytes to, long earliest, long latest, long streamTime) {
    List<Range> ranges = new ArrayList<>();
    long lastSegment = segmentOf(Math.min(latest, streamTime));
    if (from == null && to == null) {
      return List.of(
          Range.between(keyIn(segmentOf(earliest), 0).array(), keyIn(lastSegment + 1, 0).array()));
    }
    boolean isOneKey = from != null && from.equals(to);
    for (long segment = segmentOf(earliest);
        earliest <= latest && segment <= lastSegment;
        segment++) {
      byte[] first = from == null ? new byte[0] : from.get();
      ByteBuffer start = keyIn(segment, first.length + (isOneKey ? Long.BYTES : 0)).put(first);
      ranges.add(
          Range.between(
              (isOneKey ? start.putLong(earliest) : start).array(),
              to == null
                  ? keyIn(segment + 1, 0).array()
                  : limit(segment, first, to.get(), latest)));
    }
    return ranges;
  }

  /**
   * Nothing ends a key, so the rows of one that is a prefix of the last can sort after the last's.
   */
  private static byte[] limit(long segment, byte[] first, byte[] last, long latest) {
    byte[] limit = {};
    int differsAt = Arrays.mismatch(first, last);
    for (int length = differsAt < 0 ? last.length : differsAt; length <= last.length; length++) {
      // Even the greatest time has a successor, as an unsigned number.
      byte[] beyond =
          keyIn(segment, length + Long.BYTES).put(last, 0, length).putLong(latest + 1).array();
      limit = Arrays.compareUnsigned(beyond, limit) > 0 ? beyond : limit;
    }
    return limit;
  }

  private int compareKey(byte[] rowKey, byte[] key) {
    return Arrays.compareUnsigned(
        rowKey, Long.BYTES, rowKey.length - suffixBytes, key, 0, key.length);
  }

  private static ByteBuffer keyIn(long segment, int furtherBytes) {
    return ByteBuffer.allocate(Long.BYTES + furtherBytes).putLong(segment);
  }
}
