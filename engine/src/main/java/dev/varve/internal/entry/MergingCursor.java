package dev.varve.internal.entry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges cursors into one walk over distinct keys, with the versions of each from newest to oldest.
 *
 * <p>The sources are kept sorted by their current key. One of them usually wins many rows in a row,
 * and then a step costs one comparison, with the runner-up. Ties are remembered from the same
 * comparisons. A seek sets the direction and repositions every source, exhausted ones too.
 */
public final class MergingCursor {
  private final EntryCursor[] sources;

  /** The sources that are on a key, by their index: next in direction first, newest first. */
  private final int[] order;

  /** By source: whether the one after it in the order is on the same key. */
  private final boolean[] tiedWithNext;

  /** The key that {@link #advancePast} last left, since the last seek. */
  private @Nullable Key lastJump;

  private int size;
  private boolean forward;

  /** The place in the order of the source that is on the current version. */
  private int place;

  /** Merges sources that are given from the newest to the oldest. */
  public MergingCursor(List<? extends EntryCursor> newestFirst) {
    sources = newestFirst.toArray(new EntryCursor[0]);
    order = new int[sources.length];
    tiedWithNext = new boolean[sources.length];
  }

  /** Moves to the first key at or after {@code target}, and goes forward from there. */
  public boolean seek(Key target) {
    return position(target, true);
  }

  /** Moves to the last key before {@code limit}, and goes backward from there. */
  public boolean seekBefore(Key limit) {
    return position(limit, false);
  }

  /** Moves to the following key, in the direction of the last seek. */
  public boolean advance() {
    place = 0;
    if (tiedWithNext[order[0]]) {
      advanceFollowers();
    }
    advance(0);
    return size > 0;
  }

  /** The source that is on the current version of the current key. */
  public EntryCursor current() {
    return sources[order[place]];
  }

  /** Moves to the next older version of this key, or stays and returns false. */
  public boolean older() {
    return current().older() || enterOlderSource();
  }

  /**
   * Moves on from a version above {@code ceiling} to the newest one of its source that is not, or
   * else to the newest of the next source. Returns false if there is neither.
   */
  public boolean skipNewer(long ceiling) {
    return current().skipNewer(current().key(), ceiling) || enterOlderSource();
  }

  /** Passes the older versions of this key in all sources, and returns their number. */
  public long skipOlder() {
    long count = current().skipOlder();
    while (enterOlderSource()) {
      count += 1 + current().skipOlder();
    }
    return count;
  }

  /** The index of the {@linkplain #current current} source: 0 is the newest. */
  public int currentAge() {
    return order[place];
  }

  /** The index of the newest source that has the current key. */
  public int newestAge() {
    return order[0];
  }

  /**
   * Moves to the following key like {@link #advance}, but takes the sources from {@code firstAge}
   * on right out of a range that holds the current key, without reading what they have there.
   */
  public boolean advancePast(KeyRange range, int firstAge) {
    Key key = current().key();
    if (lastJump != null && !(forward ? lastJump.isBefore(key) : key.isBefore(lastJump))) {
      throw current().damaged("a key is out of order"); // Jumping on could go round for ever.
    }
    Key leftKey = lastJump != null ? lastJump.set(key) : key.copy();
    lastJump = leftKey;
    for (int at = size - 1; at >= 0; at--) {
      EntryCursor source = sources[order[at]];
      if (order[at] >= firstAge && range.contains(source.key())) {
        reorder(at, forward ? source.seek(range.limit()) : source.seekBefore(range.start()));
      } else {
        reorder(at, !source.key().equals(leftKey) || (forward ? source.next() : source.previous()));
      }
    }
    place = 0;
    return size > 0;
  }

  private boolean enterOlderSource() {
    boolean exists = tiedWithNext[order[place]];
    place += exists ? 1 : 0;
    return exists;
  }

  /** Moves the sources that are on the leader's key, but not the leader. */
  private void advanceFollowers() {
    int last = 1;
    while (tiedWithNext[order[last]]) {
      last++;
    }
    // From the back, so that each source lands among ones that are already in order.
    for (int at = last; at > 0; at--) {
      advance(at);
    }
  }

  private void advance(int at) {
    EntryCursor source = sources[order[at]];
    reorder(at, forward ? source.next() : source.previous());
  }

  private void reorder(int at, boolean onKey) {
    if (onKey) {
      sink(at);
    } else {
      System.arraycopy(order, at + 1, order, at, --size - at);
    }
  }

  private boolean position(Key target, boolean newForward) {
    forward = newForward;
    lastJump = null;
    size = 0;
    place = 0;
    for (int index = 0; index < sources.length; index++) {
      if (forward ? sources[index].seek(target) : sources[index].seekBefore(target)) {
        // Older sources are denser, so they tend to belong at the front.
        System.arraycopy(order, 0, order, 1, size++);
        order[0] = index;
        sink(0);
      }
    }
    return size > 0;
  }

  /** Moves a source back from a place in the order to where its key belongs. */
  private void sink(int from) {
    int moving = order[from];
    Key key = sources[moving].key();
    boolean tied = false;
    int at = from;
    for (; at + 1 < size; at++) {
      int ahead = order[at + 1];
      int comparison = key.compareTo(sources[ahead].key());
      if (comparison == 0 && moving > ahead) {
        tiedWithNext[ahead] = true;
      } else if (comparison == 0 || (comparison < 0) == forward) {
        tied = comparison == 0;
        break;
      }
      order[at] = ahead;
    }
    order[at] = moving;
    tiedWithNext[moving] = tied;
  }
}
