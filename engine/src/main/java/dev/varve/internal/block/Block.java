package dev.varve.internal.block;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Limits;
import dev.varve.io.Memory;

/**
 * A reusable view of one block, with direct access to any row.
 *
 * <pre>
 * | header | prefix | heads | tags | sequences | expiries | value starts | tail starts | tails | values |
 * </pre>
 *
 * <p>A key is the block's prefix, then the row's head, then its tail. Heads have one width and are
 * searched as integers. Each other column holds what a row adds to a base in the header, in as few
 * bytes as the largest needs, so a constant column takes no space. Starts are counted on top of a
 * stride, the shortest length, and have one entry more than there are rows.
 *
 * <p>{@link #isWellFormed} vouches for a block when it is loaded. The memory may be evicted and
 * reused at any time after that, so a reader confirms that it is still cached after {@link #open},
 * and again before it believes a result. Between those, no content can take a read out of bounds.
 */
public final class Block {
  /** The most that a block can take, which a row of the longest key and inline value needs. */
  public static final int MAX_BYTES = 112 << 10;

  static final int MAX_ROWS = 2048;

  /** {@code length: u32 | rows: u16 | prefix length: u16} */
  static final int SHAPE_OFFSET = 0;

  /** Six widths in the order of the columns, the base tag, and a zero. */
  static final int WIDTHS_OFFSET = 8;

  static final int BASE_SEQUENCE_OFFSET = 16;
  static final int BASE_EXPIRY_OFFSET = 24;

  /** {@code value stride: u16 | tail stride: u16 | bytes of tails: u32} */
  static final int STRIDES_OFFSET = 32;

  static final int HEADER_BYTES = 40;

  private long address;
  private int length;
  private int rows;
  private int prefixLength;
  int headWidth;
  private int tagWidth;
  private int sequenceWidth;
  private int expiryWidth;
  int valueStartWidth;
  int tailStartWidth;
  private int baseTag;
  private long baseSequence;
  private long baseExpiry;
  int valueStride;
  int tailStride;
  private int tailBytes;

  // Where each column starts, counted from the header.
  int heads;
  int tags;
  private int sequences;
  private int expiries;
  int valueStarts;
  int tailStarts;
  int tails;
  int values;

  /** Reads the header, and nothing else. */
  public void open(long blockAddress) {
    address = blockAddress;
    long shape = Memory.getLong(address + SHAPE_OFFSET);
    length = (int) shape;
    rows = (int) (shape >>> 32) & 0xffff;
    prefixLength = (int) (shape >>> 48);
    long widths = Memory.getLong(address + WIDTHS_OFFSET);
    headWidth = byteOf(widths, 0);
    tagWidth = byteOf(widths, 1);
    sequenceWidth = byteOf(widths, 2);
    expiryWidth = byteOf(widths, 3);
    valueStartWidth = byteOf(widths, 4);
    tailStartWidth = byteOf(widths, 5);
    baseTag = byteOf(widths, 6);
    baseSequence = Memory.getLong(address + BASE_SEQUENCE_OFFSET);
    baseExpiry = Memory.getLong(address + BASE_EXPIRY_OFFSET);
    long strides = Memory.getLong(address + STRIDES_OFFSET);
    valueStride = (int) strides & 0xffff;
    tailStride = (int) (strides >>> 16) & 0xffff;
    tailBytes = (int) (strides >>> 32);

    heads = HEADER_BYTES + prefixLength;
    tags = heads + rows * headWidth;
    sequences = tags + rows * tagWidth;
    expiries = sequences + rows * sequenceWidth;
    valueStarts = expiries + rows * expiryWidth;
    tailStarts = valueStarts + (rows + 1) * valueStartWidth;
    tails = tailStarts + (rows + 1) * tailStartWidth;
    values = tails + tailBytes;
  }

  /** Whether the open block takes exactly {@code bytes}, and every row lies inside it. */
  public boolean isWellFormed(int bytes) {
    int longestTail = Limits.MAX_KEY_BYTES - prefixLength - headWidth;
    return hasSoundHeader(bytes)
        && startsFit(tailStarts, tailStartWidth, tailStride, tailBytes, longestTail)
        && startsFit(
            valueStarts,
            valueStartWidth,
            valueStride,
            length - values,
            Limits.MAX_INLINE_VALUE_BYTES);
  }

  /** Whether its columns take exactly {@code bytes}. */
  boolean hasSoundHeader(int bytes) {
    return length == bytes
        && rows > 0
        && rows <= MAX_ROWS
        && Math.max(headWidth, Math.max(sequenceWidth, expiryWidth)) <= Long.BYTES
        && tagWidth <= 1
        && Math.max(valueStartWidth, tailStartWidth) < Integer.BYTES
        && tailBytes >= 0
        && tailBytes <= length - tails;
  }

  public long address() {
    return address;
  }

  public int length() {
    return length;
  }

  public int rows() {
    return rows;
  }

  /** The first row with this key; else the complement of the first row above it. */
  public int search(Key key) {
    int byPrefix =
        key.compareTo(
            0, Math.min(key.length(), prefixLength), address + HEADER_BYTES, prefixLength);
    if (byPrefix != 0) {
      return byPrefix < 0 ? ~0 : ~rows;
    }
    long headMask = headWidth == 0 ? 0 : -1L << (Long.SIZE - Byte.SIZE * headWidth);
    long head = key.head(prefixLength) & headMask;
    boolean found = false;
    // A search without branches is slower: the processor could not load a cold block ahead of it.
    int low = 0;
    int high = rows;
    while (low < high) {
      int middle = (low + high) >>> 1;
      long other = Key.wordAt(address + heads + (long) middle * headWidth) & headMask;
      int order = head != other ? Long.compareUnsigned(head, other) : compareTail(key, middle);
      if (order > 0) {
        low = middle + 1;
      } else {
        high = middle;
        found = order == 0;
      }
    }
    return found ? low : ~low;
  }

  /** Starts a key with what all rows share. */
  public void readPrefix(Key key) {
    key.load(0, address + HEADER_BYTES, prefixLength);
  }

  /** Completes a key that starts with the prefix. */
  public void readSuffix(int row, Key key) {
    key.load(prefixLength, address + heads + (long) row * headWidth, headWidth);
    int start = tailStart(row);
    key.load(
        prefixLength + headWidth, address + tails + start, Math.max(0, tailStart(row + 1) - start));
  }

  public int tag(int row) {
    return baseTag + (int) cell(tags, tagWidth, row);
  }

  public long sequence(int row) {
    return baseSequence + cell(sequences, sequenceWidth, row);
  }

  public long expiresAt(int row) {
    return baseExpiry + cell(expiries, expiryWidth, row);
  }

  /** Where a row's value starts, counted from the header. It ends where the next row's starts. */
  public int valueOffset(int row) {
    return Math.min(length, values + start(valueStarts, valueStartWidth, valueStride, row));
  }

  private int compareTail(Key key, int row) {
    int from = prefixLength + headWidth;
    if (key.length() < from) {
      return -1; // The heads were equal only through padding.
    }
    int start = tailStart(row);
    return key.compareTo(from, key.length(), address + tails + start, tailStart(row + 1) - start);
  }

  int tailStart(int row) {
    return Math.min(tailBytes, start(tailStarts, tailStartWidth, tailStride, row));
  }

  private int start(int column, int width, int stride, int row) {
    return row * stride + (int) cell(column, width, row);
  }

  private long cell(int column, int width, int row) {
    if (width == 0) {
      return 0;
    }
    return Memory.getLong(address + column + (long) row * width)
        & (-1L >>> (Long.SIZE - Byte.SIZE * width));
  }

  private boolean startsFit(int column, int width, int stride, int totalBytes, int maxBytes) {
    // With a constant column the first row speaks for all.
    for (int row = 0; row < (width == 0 ? 1 : rows); row++) {
      int bytes = start(column, width, stride, row + 1) - start(column, width, stride, row);
      if (bytes < 0 || bytes > maxBytes) {
        return false;
      }
    }
    return start(column, width, stride, rows) == totalBytes;
  }

  private static int byteOf(long word, int index) {
    return (int) (word >>> (Byte.SIZE * index)) & 0xff;
  }
}
