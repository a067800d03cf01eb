package dev.varve.streams;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Follows the stream time, and knows which segments it has left behind. Not thread-safe.
 *
 * <p>The time starts again at each open, as it does in Kafka's operators. A store that remembered
 * it would hide windows that an operator still adds to.
 */
final class Retention {
  private final Segments segments;
  private final long retentionMs;
  private final NavigableSet<Long> present = new TreeSet<>();
  private long streamTime = -1;

  /** The segment before which rows are hidden but not yet deleted, or 0. */
  private long deleteBefore;

  Retention(Segments segments, long retentionMs, Rows rows) {
    this.segments = segments;
    this.retentionMs = retentionMs;
    try (RowCursor cursor = rows.latest().cursor(Span.ALL, true)) {
      byte[] key = cursor.next();
      while (key != null) {
        present.add(Segments.segmentOfRow(key));
        key = cursor.skipTo(Segments.startOf(present.last() + 1));
      }
    }
  }

  /** The earliest time that reads return. Older rows stay until their segment goes. */
  long earliestLive() {
    // With no grace, a window expires just as it closes, and must still be found to be emitted.
    boolean keepsClosing = !segments.hasSessions() && segments.order() != Segments.Order.KEY;
    return streamTime - retentionMs + (keepsClosing ? 0 : 1);
  }

  /** Whether a key of the changelog is recent enough to be written. */
  boolean admits(byte[] key) {
    return segmentOf(key) >= oldestLiveSegment();
  }

  boolean hasSegmentOf(byte[] key) {
    return present.contains(segmentOf(key));
  }

  /** In ascending order. */
  List<Long> segmentsBetween(long earliest, long latest) {
    return earliest > latest
        ? List.of()
        : List.copyOf(
            present.subSet(segments.segmentOf(earliest), true, segments.segmentOf(latest), true));
  }

  void advanceTo(byte[] key) {
    streamTime = Math.max(streamTime, segments.timeOf(key));
  }

  /** Notes a key that was written, and hides the segments that it leaves behind. */
  void add(byte[] key) {
    advanceTo(key);
    present.add(segmentOf(key));
    if (present.first() < oldestLiveSegment()) {
      deleteBefore = oldestLiveSegment();
      present.headSet(deleteBefore).clear();
    }
  }

  /** Cannot be rolled back. */
  void deleteHidden(Rows rows) {
    if (deleteBefore > 0) {
      rows.deleteBefore(Segments.startOf(deleteBefore));
      deleteBefore = 0;
    }
  }

  private long segmentOf(byte[] key) {
    return segments.segmentOf(segments.timeOf(key));
  }

  private long oldestLiveSegment() {
    return segments.segmentOf(Math.max(0, streamTime) - retentionMs);
  }
}
