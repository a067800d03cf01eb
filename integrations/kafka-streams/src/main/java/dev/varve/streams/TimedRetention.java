package dev.varve.streams;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import org.jspecify.annotations.Nullable;

/** Follows the stream time, and drops each segment that it leaves behind. Not thread-safe. */
final class TimedRetention implements Retention {
  private final Segments segments;
  private final Keyspace rows;
  private long streamTime;
  private long oldestSegment;

  TimedRetention(Segments segments, Keyspace rows, long committedTime) {
    this.segments = segments;
    this.rows = rows;
    streamTime = committedTime;
    // Rows that were kept from after the last commit may be later than its time.
    try (Cursor cursor = rows.cursor(Range.all())) {
      if (cursor.previous()) {
        advanceTo(cursor.key());
      }
    }
  }

  @Override
  public byte @Nullable [] keyToWrite(byte[] key) {
    boolean isGone = segments.segmentOf(segments.timeOf(key)) < segments.oldestLive(streamTime);
    return isGone ? null : segments.rowKey(key);
  }

  @Override
  public byte @Nullable [] keyToRead(byte[] key, long now) {
    return segments.timeOf(key) <= now - segments.retentionMs() ? null : segments.rowKey(key);
  }

  @Override
  public void advanceTo(byte[] key) {
    streamTime = Math.max(streamTime, segments.timeOf(key));
  }

  @Override
  public void dropExpired() {
    if (segments.oldestLive(streamTime) > oldestSegment) {
      oldestSegment = segments.oldestLive(streamTime);
      rows.deleteRange(segments.before(oldestSegment));
    }
  }

  @Override
  public long streamTime() {
    return streamTime;
  }

  @Override
  public long oldestTimeKept() {
    return oldestSegment * segments.intervalMs();
  }
}
