package dev.varve.internal.block;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Limits;
import dev.varve.io.Memory;

/**
 * A reusable view of one block, with direct access to any row. Rows are in key order, and the
 * versions of a key newest first.
 *
 * <pre>
 * block:  | header: 40 bytes | prefix | heads | tags | sequences | expiries |
 *         | value starts | tail starts | tails | values |
 * header: | length: u32 | rows: u16 | prefix length: u16 |
 *         | widths of heads, tags, sequences, expiries, value starts, tail starts: 6 x u8 |
 *         | base tag: u8 | 0 | base sequence: u64 | base expiry: i64 |
 *         | value stride: u16 | tail stride: u16 | bytes of tails: u32 |
 * </pre>
 *
 * <p>A key is the block's prefix, then the row's head, then its tail. All heads have the same
 * width, from 0 to 8 bytes, and are searched as integers. A row's tag, sequence number and expiry
 * are the header's base plus the row's cell. A column's cells are unsigned and as wide as the
 * largest needs, so a constant column takes no space. Value {@code i} starts at {@code i * stride}
 * plus cell {@code i}, counted from the first value, and tails likewise. Those two columns have one
 * cell more than there are rows.
 *
 * <p>The usual alternative is prefix-compressed rows with restart points. Columns make a search
 * faster, since it probes one dense array of heads, and make a step back as simple as a step
 * forward. The price is a slower forward step over small values. Keys that share more with their
 * neighbours than with the whole block also take more room in the cache; on disk, {@link
 * PackedRows} recovers that.
 *
 * <p>{@link #isWellFormed} checks a block when it is loaded. The memory may be evicted and reused
 * at any time after that, so a reader confirms that it is still cached after {@link #open}, and
 * again before it uses a result. In between, no content can make a read go out of bounds.
 */
public final class Block {
  /**
   * The largest block. A single row with the longest key and the longest inline value needs this.
   */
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
    // A branch-free search is slower here, since speculation is what prefetches a cold block.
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
    // If the column has width 0, all rows have the same length, so checking the first is enough.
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
