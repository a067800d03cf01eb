package dev.varve.internal.entry;

import dev.varve.internal.io.Checksums;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Versions of a treap of disjoint deleted ranges, the <em>pieces</em>. Changes and searches take
 * logarithmic time however the deletes overlap.
 *
 * <pre>
 * node: | left | right | start | limit | sequence | newest sequence beneath | priority: u32, generation: u32 |
 * key:  | length | bytes, as words that order like them |
 * </pre>
 *
 * <p>A change copies the nodes on its path, unless they were made since the last {@link #freeze}.
 * So a delete by itself takes about a kilobyte, and one of a large batch only its node and its
 * keys.
 */
final class RangeTreap {
  /** The empty tree, and a limit above every key. */
  static final long NONE = 0;

  static final int NODE_BYTES = 56;

  private static final int LEFT = 0;
  private static final int RIGHT = 8;
  private static final int START = 16;
  private static final int LIMIT = 24;
  private static final int SEQUENCE = 32;
  private static final int NEWEST = 40;
  private static final int PRIORITY_AND_GENERATION = 48;

  private final Words words;
  private int generation;
  private long pieces;

  /** The second result of {@link #split}. */
  private long upper;

  RangeTreap(Words words) {
    this.words = words;
  }

  /** Makes every version so far immutable, and so fit for other threads. */
  void freeze() {
    generation++;
  }

  /**
   * Returns the tree with a new delete, which must be the newest. A tree that is not frozen is
   * changed.
   */
  long add(long root, KeyRange range, long sequence) {
    long start = store(range.start());
    long limit = range.hasLimit() ? store(range.limit()) : NONE;
    long added = piece(start, limit, sequence);
    long cut = find(root, range.limit());
    if (cut != NONE && compare(range.limit(), words.get(cut + START)) > 0) {
      added = join(added, piece(limit, words.get(cut + LIMIT), sequence(cut)));
    }
    long lower = split(root, range.start(), start);
    return join(join(lower, added), startingFrom(upper, range.limit()));
  }

  /** The piece that holds a key, or {@link #NONE}. */
  long find(long root, Key key) {
    long node = root;
    while (node != NONE) {
      if (compare(key, words.get(node + START)) < 0) {
        node = words.get(node + LEFT);
      } else if (endsAfter(node, key)) {
        break;
      } else {
        node = words.get(node + RIGHT);
      }
    }
    return node;
  }

  /**
   * Offers in order the pieces newer than a sequence number that end after a key. Returns false
   * once one is refused.
   */
  boolean forEach(long node, Key from, long since, Predicate<RangeDelete> visitor) {
    if (newest(node) <= since) {
      return true;
    }
    return (!endsAfter(node, from)
            || (forEach(words.get(node + LEFT), from, since, visitor)
                && (sequence(node) <= since || visitor.test(read(node)))))
        && forEach(words.get(node + RIGHT), from, since, visitor);
  }

  long sequence(long node) {
    return words.get(node + SEQUENCE);
  }

  RangeDelete read(long node) {
    return new RangeDelete(
        new KeyRange(load(words.get(node + START)), load(words.get(node + LIMIT))), sequence(node));
  }

  /**
   * Returns the pieces that start before a key, cut short at it, and leaves the others in {@link
   * #upper}.
   */
  private long split(long node, Key key, long storedKey) {
    if (node == NONE) {
      upper = NONE;
      return NONE;
    }
    if (compare(key, words.get(node + START)) <= 0) {
      long lower = split(words.get(node + LEFT), key, storedKey);
      upper = with(node, LEFT, upper);
      return lower;
    }
    long lower = with(node, RIGHT, split(words.get(node + RIGHT), key, storedKey));
    return endsAfter(lower, key) ? with(lower, LIMIT, storedKey) : lower;
  }

  private long startingFrom(long node, Key key) {
    if (node == NONE) {
      return NONE;
    }
    return compare(key, words.get(node + START)) > 0
        ? startingFrom(words.get(node + RIGHT), key)
        : with(node, LEFT, startingFrom(words.get(node + LEFT), key));
  }

  private long join(long left, long right) {
    if (left == NONE || right == NONE) {
      return left == NONE ? right : left;
    }
    return words.get(left + PRIORITY_AND_GENERATION) > words.get(right + PRIORITY_AND_GENERATION)
        ? with(left, RIGHT, join(words.get(left + RIGHT), right))
        : with(right, LEFT, join(left, words.get(right + LEFT)));
  }

  /** The node with one field set: itself, or a copy if it is frozen. */
  private long with(long node, int field, long value) {
    long priorityAndGeneration = words.get(node + PRIORITY_AND_GENERATION);
    long own = node;
    if ((int) priorityAndGeneration != generation) {
      if (words.get(node + field) == value) {
        return node;
      }
      own = words.allocate(NODE_BYTES);
      for (int offset = 0; offset <= SEQUENCE; offset += Long.BYTES) {
        words.set(own + offset, words.get(node + offset));
      }
      words.set(own + PRIORITY_AND_GENERATION, inGeneration(priorityAndGeneration));
    }
    words.set(own + field, value);
    long beneath = Math.max(newest(words.get(own + LEFT)), newest(words.get(own + RIGHT)));
    words.set(own + NEWEST, Math.max(sequence(own), beneath));
    return own;
  }

  private long piece(long start, long limit, long sequence) {
    long node = words.allocate(NODE_BYTES);
    words.set(node + LEFT, NONE);
    words.set(node + RIGHT, NONE);
    words.set(node + START, start);
    words.set(node + LIMIT, limit);
    words.set(node + SEQUENCE, sequence);
    words.set(node + NEWEST, sequence);
    words.set(node + PRIORITY_AND_GENERATION, inGeneration(Checksums.mix(++pieces)));
    return node;
  }

  private long inGeneration(long priority) {
    return (priority & (-1L << Integer.SIZE)) | generation;
  }

  private long newest(long node) {
    return node == NONE ? -1 : words.get(node + NEWEST);
  }

  private boolean endsAfter(long node, Key key) {
    long limit = words.get(node + LIMIT);
    return limit == NONE ? key.isBefore(Key.END) : compare(key, limit) < 0;
  }

  private long store(Key key) {
    long address = words.allocate(Long.BYTES + Math.ceilDiv(key.length(), Long.BYTES) * Long.BYTES);
    words.set(address, key.length());
    for (int offset = 0; offset < key.length(); offset += Long.BYTES) {
      words.set(address + Long.BYTES + offset, key.head(offset));
    }
    return address;
  }

  private Key load(long address) {
    if (address == NONE) {
      return Key.END;
    }
    int length = (int) words.get(address);
    ByteBuffer bytes = ByteBuffer.allocate(length + Long.BYTES);
    for (int offset = 0; offset < length; offset += Long.BYTES) {
      bytes.putLong(words.get(address + Long.BYTES + offset));
    }
    return Key.of(Arrays.copyOf(bytes.array(), length));
  }

  /** Where the padded words are equal, the shorter key is a prefix of the other. */
  private int compare(Key key, long address) {
    int length = (int) words.get(address);
    for (int offset = 0; offset < Math.min(length, key.length()); offset += Long.BYTES) {
      int order = Long.compareUnsigned(key.head(offset), words.get(address + Long.BYTES + offset));
      if (order != 0) {
        return order;
      }
    }
    return key.length() - length;
  }
}
