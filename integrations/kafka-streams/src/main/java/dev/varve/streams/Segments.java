package dev.varve.streams;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The keys of windows or sessions. They are grouped by time, so that one range delete drops those
 * that have expired. Within a segment they sort as in Kafka's own stores: its record cache merges
 * with a store in that order, and operators emit in it.
 *
 * <pre>
 * changelog   | key | times | duplicate |
 * by key      | segment | key | times | duplicate |
 * by time     | segment | 0 | times | key | duplicate |
 * its index   | segment | 1 | key | times | duplicate |
 * </pre>
 *
 * <p>A window's time is its start. A session has its end and then its start, and no duplicate.
 *
 * <p>Numbers are big-endian. The segment and the times are i64, and times are in milliseconds.
 * Nothing marks the end of the key. The segment is the first of the times, divided by the interval
 * and rounded down. The duplicate is an i32. In a store that retains duplicates, it counts the
 * values put since this process created the store. In any other it is 0.
 *
 * <p>The DSL's stores that emit on close are ordered by time. Of those, sessions, sliding windows
 * and windows with headers also have the index, whose entries have no value.
 */
record Segments(boolean hasSessions, long intervalMs, Order order) {
  enum Order {
    KEY,
    TIME,
    /** By time, with an index by key. */
    TIME_AND_KEY
  }

  private static final long MIN_INTERVAL_MS = 60_000;
  private static final byte ROW = 0;
  private static final byte INDEX = 1;

  /** As for Kafka's own stores, so that at most four are ever live. */
  static long intervalFor(long retentionMs) {
    return Math.max(retentionMs / 2, MIN_INTERVAL_MS);
  }

  /** The least key of a segment. */
  static byte[] startOf(long segment) {
    return ByteBuffer.allocate(Long.BYTES).putLong(segment).array();
  }

  static long segmentOfRow(byte[] stored) {
    return ByteBuffer.wrap(stored).getLong();
  }

  long segmentOf(long time) {
    return Math.max(0, time) / intervalMs;
  }

  /** Of a key in the changelog. */
  long timeOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - suffixBytes());
  }

  /** The key of the row that has the value. */
  byte[] rowKey(byte[] key) {
    if (order == Order.KEY) {
      return keyFirst(key);
    }
    int ownBytes = key.length - suffixBytes();
    return timeFirstIn(segmentOf(timeOf(key)), key.length)
        .put(key, ownBytes, timesBytes())
        .put(key, 0, ownBytes)
        .put(key, key.length - duplicateBytes(), duplicateBytes())
        .array();
  }

  byte[] keyFirst(byte[] key) {
    return keyFirstIn(segmentOf(timeOf(key)), key.length).put(key).array();
  }

  boolean isIndexEntry(byte[] stored) {
    return order != Order.KEY && stored[Long.BYTES] == INDEX;
  }

  /** Of a row or an index entry. */
  byte[] changelogKey(byte[] stored) {
    int start = Long.BYTES + (order == Order.KEY ? 0 : 1);
    if (order == Order.KEY || isIndexEntry(stored)) {
      return Arrays.copyOfRange(stored, start, stored.length);
    }
    return ByteBuffer.allocate(stored.length - start)
        .put(stored, start + timesBytes(), stored.length - start - suffixBytes())
        .put(stored, start, timesBytes())
        .put(stored, stored.length - duplicateBytes(), duplicateBytes())
        .array();
  }

  /** Whether the application's part of a changelog key lies within inclusive bounds. */
  boolean hasKeyWithin(byte[] key, @Nullable Bytes from, @Nullable Bytes to) {
    return (from == null || compareOwnKey(key, from.get()) >= 0)
        && (to == null || compareOwnKey(key, to.get()) <= 0);
  }

  /** The rows of a segment from one time to another, both included. */
  Span byTime(long segment, long earliest, long latest) {
    // Even the greatest time has a successor, as an unsigned number.
    return new Span(
        timeFirstIn(segment, Long.BYTES).putLong(earliest).array(),
        timeFirstIn(segment, Long.BYTES).putLong(latest + 1).array());
  }

  /** Has all of a segment's keys that are within the inclusive bounds, and maybe more. */
  Span byKey(long segment, @Nullable Bytes from, @Nullable Bytes to, long earliest, long latest) {
    boolean isOneKey = from != null && from.equals(to);
    byte[] first = from == null ? new byte[0] : from.get();
    ByteBuffer start = keyFirstIn(segment, first.length + (isOneKey ? Long.BYTES : 0)).put(first);
    return new Span(
        (isOneKey ? start.putLong(earliest) : start).array(),
        to == null ? startOf(segment + 1) : limit(segment, first, to.get(), latest));
  }

  /**
   * Where a walk by time goes on to find one key's next window, from a row of another key. Null
   * means the very next row, since nothing ends a key and so the rows of two may be mixed.
   */
  byte @Nullable [] skipToKey(byte[] stored, byte[] own, boolean forward) {
    long segment = segmentOfRow(stored);
    long time = ByteBuffer.wrap(stored).getLong(Long.BYTES + 1);
    Span here = windowOf(segment, time, own);
    if (here.contains(stored)) {
      return null;
    }
    boolean isBefore = Arrays.compareUnsigned(stored, here.from()) < 0;
    if (forward) {
      return (isBefore ? here : windowOf(segment, time + 1, own)).from();
    }
    return !isBefore
        ? here.until()
        : time == 0 ? startOf(segment) : windowOf(segment, time - 1, own).until();
  }

  private Span windowOf(long segment, long time, byte[] own) {
    return Span.startingWith(
        timeFirstIn(segment, Long.BYTES + own.length).putLong(time).put(own).array());
  }

  /**
   * Nothing ends a key, so the rows of one that is a prefix of the last can sort after the last's.
   */
  private byte[] limit(long segment, byte[] first, byte[] last, long latest) {
    byte[] beyond = ByteBuffer.allocate(Long.BYTES).putLong(latest + 1).array();
    int differsAt = Arrays.mismatch(first, last);
    byte[] limit = {};
    int longest = last.length;
    for (int length = differsAt < 0 ? longest : differsAt; length <= longest; length++) {
      int compared = Math.min(Long.BYTES, last.length - length);
      int side = Arrays.compareUnsigned(beyond, 0, compared, last, length, length + compared);
      // Only these prefixes matter, so a long key costs a few bounds and not one for each byte.
      if (side > 0 || (side == 0 && compared < Long.BYTES)) {
        byte[] bound =
            keyFirstIn(segment, length + Long.BYTES).put(last, 0, length).put(beyond).array();
        limit = Arrays.compareUnsigned(bound, limit) > 0 ? bound : limit;
        longest = Math.min(longest, length + Long.BYTES);
      }
    }
    return limit;
  }

  private int compareOwnKey(byte[] key, byte[] own) {
    return Arrays.compareUnsigned(key, 0, key.length - suffixBytes(), own, 0, own.length);
  }

  private ByteBuffer keyFirstIn(long segment, int furtherBytes) {
    return order == Order.KEY
        ? ByteBuffer.allocate(Long.BYTES + furtherBytes).putLong(segment)
        : ByteBuffer.allocate(Long.BYTES + 1 + furtherBytes).putLong(segment).put(INDEX);
  }

  private static ByteBuffer timeFirstIn(long segment, int furtherBytes) {
    return ByteBuffer.allocate(Long.BYTES + 1 + furtherBytes).putLong(segment).put(ROW);
  }

  private int timesBytes() {
    return hasSessions ? 2 * Long.BYTES : Long.BYTES;
  }

  private int duplicateBytes() {
    return hasSessions ? 0 : Integer.BYTES;
  }

  private int suffixBytes() {
    return timesBytes() + duplicateBytes();
  }
}
