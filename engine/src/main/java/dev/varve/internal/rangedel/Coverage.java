package dev.varve.internal.rangedel;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import org.jspecify.annotations.Nullable;

/** The range deletes of one source of rows. They hide all of any older source in their range. */
public interface Coverage {
  /**
   * The newest range delete up to a sequence number that covers a key, or a part of it that does.
   * Allocates nothing.
   */
  @Nullable RangeDelete covering(Key key, long sequence);

  /** Whether a range delete after a sequence number overlaps a range. */
  boolean hasNewer(KeyRange range, long sequence);
}
