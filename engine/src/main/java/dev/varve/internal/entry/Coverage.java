package dev.varve.internal.entry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The range deletes of one source of rows. They hide all of any older source in their range. */
public interface Coverage {
  /** Below every sequence number. */
  long NOT_DELETED = -1;

  /**
   * The newest range delete up to a sequence number that covers a key, or a part of it that does.
   */
  @Nullable RangeDelete covering(Key key, long sequence);

  /** The sequence number of that delete, or {@link #NOT_DELETED}. Allocates nothing. */
  default long deletedAt(Key key, long sequence) {
    RangeDelete delete = covering(key, sequence);
    return delete == null ? NOT_DELETED : delete.sequence();
  }

  /** Whether a range delete after a sequence number overlaps a range. */
  boolean hasNewer(KeyRange range, long sequence);

  /** Whether the deletes of some sources, up to a sequence number, leave no gap in a range. */
  static boolean covers(List<? extends Coverage> sources, KeyRange range, long sequence) {
    for (Key from = range.start(); from.isBefore(range.limit()); ) {
      RangeDelete delete = null;
      for (int i = 0; i < sources.size() && delete == null; i++) {
        delete = sources.get(i).covering(from, sequence);
      }
      if (delete == null) {
        return false;
      }
      from = delete.range().limit();
    }
    return true;
  }
}
