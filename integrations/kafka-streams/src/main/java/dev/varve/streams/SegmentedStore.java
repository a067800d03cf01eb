package dev.varve.streams;

import dev.varve.Range;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.jspecify.annotations.Nullable;

/** A store whose rows have a time, and expire by it. */
abstract class SegmentedStore extends BytesStore implements WithRetentionPeriod {
  final Segments segments;

  SegmentedStore(StoreCore core, Segments segments, IsolationLevel isolation) {
    super(core, isolation);
    this.segments = segments;
  }

  @Override
  public long retentionPeriod() {
    return segments.retentionMs();
  }

  /** The earliest time that has not expired. */
  long earliestLive() {
    return core.streamTime(isolation) - segments.retentionMs() + 1;
  }

  /**
   * The rows within inclusive bounds of key and time, expired or not.
   *
   * @param keys makes the key to return from the changelog's, or null to pass over the row
   */
  <K> RowIterator<K> scan(
      @Nullable Bytes from,
      @Nullable Bytes to,
      long earliest,
      long latest,
      boolean forward,
      Function<byte[], @Nullable K> keys) {
    List<Range> ranges =
        RowIterator.isInverted(from, to)
            ? List.of()
            : segments.ranges(from, to, Math.max(0, earliest), latest, core.streamTime(isolation));
    Function<byte[], @Nullable K> matching =
        rowKey -> {
          long time = segments.timeOf(rowKey);
          return earliest <= time && time <= latest && segments.hasKeyWithin(rowKey, from, to)
              ? keys.apply(segments.changelogKey(rowKey))
              : null;
        };
    RowIterator<K> rows =
        new RowIterator<>(
            core, isolation, new RowIterator.Plan<K>(ranges, forward, matching, true));
    return isolation == IsolationLevel.READ_COMMITTED ? rows.started() : rows;
  }
}
