package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The range deletes of a memtable or a transaction, for one writer and any number of readers. Each
 * {@link #publish} freezes a version of a {@link RangeTreap}, and a reader searches the version for
 * its sequence number. That number must not fall between two deletes that were published together.
 */
public final class RangeDeleteLog implements Coverage {
  /** What a delete of a large batch takes beside its keys, if it also cuts another in two. */
  public static final int BYTES_PER_DELETE = 2 * RangeTreap.NODE_BYTES + 4 * Long.BYTES;

  private final RangeTreap treap;

  /** For each version, the sequence number of its last delete and then its root. */
  private volatile long[] versions = new long[4];

  private volatile int size;
  private long root = RangeTreap.NONE;

  /** That of the last delete, until it is published; else 0. */
  private long unpublished;

  public RangeDeleteLog(Words memory) {
    treap = new RangeTreap(memory);
  }

  /** Adds a delete that is newer than all others, and not empty. */
  public void add(RangeDelete delete) {
    root = treap.add(root, delete.range(), delete.sequence());
    unpublished = delete.sequence();
  }

  public boolean hasUnpublished() {
    return unpublished != 0;
  }

  /** Shows readers the deletes so far. */
  public void publish() {
    if (unpublished != 0) {
      int count = size;
      long[] room = 2 * count < versions.length ? versions : Arrays.copyOf(versions, 4 * count);
      treap.freeze();
      room[2 * count] = unpublished;
      room[2 * count + 1] = root;
      versions = room;
      size = count + 1;
      unpublished = 0;
    }
  }

  /** Forgets the deletes after a sequence number. No other thread may be reading. */
  public void forgetAfter(long sequence) {
    root = rootAt(sequence);
    size = countUpTo(sequence);
    unpublished = 0;
  }

  /** The parts of the deletes that no newer delete covers, in key order. */
  public List<RangeDelete> pieces() {
    List<RangeDelete> pieces = new ArrayList<>();
    var _ = treap.forEach(rootAt(Long.MAX_VALUE), Key.START, 0, pieces::add);
    return pieces;
  }

  /**
   * Offers the deletes up to a sequence number, less what no reader sees of them.
   *
   * @param reader gives the least sequence number from its argument on that some reader has
   */
  public void offerTo(RangeDeleteWindow window, long ceiling, LongUnaryOperator reader) {
    long since = 0;
    for (int next = 0; next < countUpTo(ceiling); next = countUpTo(since)) {
      long until = Math.min(ceiling, reader.applyAsLong(versions[2 * next]));
      var _ = treap.forEach(rootAt(until), window.range().start(), since, window::offer);
      since = until;
    }
  }

  /** The first range that ends after a key and was deleted after a sequence number, or null. */
  public @Nullable KeyRange firstNewer(Key from, long sequence) {
    List<RangeDelete> first = new ArrayList<>(1);
    var _ = treap.forEach(rootAt(Long.MAX_VALUE), from, sequence, it -> !first.add(it));
    return first.isEmpty() ? null : first.getFirst().range();
  }

  @Override
  public long deletedAt(Key key, long sequence) {
    long piece = treap.find(rootAt(sequence), key);
    return piece == RangeTreap.NONE ? NOT_DELETED : treap.sequence(piece);
  }

  @Override
  public @Nullable RangeDelete covering(Key key, long sequence) {
    long piece = treap.find(rootAt(sequence), key);
    return piece == RangeTreap.NONE ? null : treap.read(piece);
  }

  @Override
  public boolean hasNewer(KeyRange range, long sequence) {
    KeyRange first = firstNewer(range.start(), sequence);
    return first != null && first.overlaps(range);
  }

  private long rootAt(long sequence) {
    int count = countUpTo(sequence);
    return count == 0 ? RangeTreap.NONE : versions[2 * count - 1];
  }

  private int countUpTo(long sequence) {
    int low = 0;
    int high = size;
    long[] known = versions;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (known[2 * middle] <= sequence) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
