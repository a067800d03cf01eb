package dev.varve.internal.block;

import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds a {@link Block} in a page. Values go straight to their final place in the upper half, and
 * the columns are put in front of them at the end. Until then the lower half is free for other use.
 */
public final class BlockBuilder {
  /** The size of the lower half of the page. */
  public static final int FREE_BYTES = Page.BYTES / 2;

  private static final int MAX_PAYLOAD_BYTES = 64 << 10;
  private static final int MAX_U16 = 0xffff;
  private static final int TYPICAL_ROW_OVERHEAD_BYTES = 4;

  /** A block is packed only if that saves this fraction of it, since unpacking slows each miss. */
  private static final int PACKING_DIVISOR = 64;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Page page;
  private final Key lastKey = new Key();
  private final Column keyLengths = new Column();
  private final Column valueLengths = new Column();
  private final Column tags = new Column();
  private final Column sequences = new Column();
  private final Column expiries = new Column();
  private byte[] keys = new byte[1024];
  private int rows;
  private int keyBytes;
  private int valueBytes;
  private int prefixLength;

  /** How many leading bytes it takes to tell all different keys apart. */
  private int distinguishingLength;

  /** The total length of the prefixes that keys share with their predecessors. */
  private int sharedBytes;

  private int finishedLength;
  private boolean isWorthPacking;

  public BlockBuilder(Page page) {
    this.page = page;
  }

  public boolean isEmpty() {
    return rows == 0;
  }

  /** The key added last, even if its block has been finished. */
  public Key lastKey() {
    return lastKey;
  }

  /** Whether another row keeps the block within {@code targetBytes}. The first always does. */
  public boolean hasRoom(int keyLength, int valueLength, int targetBytes) {
    int payload = keyBytes + valueBytes + keyLength + valueLength;
    int estimate = payload + rows * (TYPICAL_ROW_OVERHEAD_BYTES - prefixLength);
    return rows == 0
        || (estimate <= targetBytes && payload <= MAX_PAYLOAD_BYTES && rows < Block.MAX_ROWS);
  }

  /** Adds a row, in order, and returns the address where the caller must put its value. */
  public long add(Key key, int tag, long sequence, long expiresAt, int valueLength) {
    if (rows == 0) {
      prefixLength = Math.min(key.length(), MAX_U16);
      distinguishingLength = 0;
      sharedBytes = 0;
    } else {
      int shared = key.sharedPrefix(lastKey);
      prefixLength = Math.min(prefixLength, shared);
      sharedBytes += shared;
      if (shared < key.length()) {
        distinguishingLength = Math.max(distinguishingLength, shared + 1);
      }
    }
    lastKey.set(key);
    if (keyBytes + key.length() + Long.BYTES > keys.length) {
      keys = Arrays.copyOf(keys, 2 * (keyBytes + key.length()));
    }
    System.arraycopy(key.array(), 0, keys, keyBytes, key.length());
    keyBytes += key.length();
    keyLengths.add(key.length());
    valueLengths.add(valueLength);
    tags.add(tag);
    sequences.add(sequence);
    expiries.add(expiresAt);
    rows++;
    valueBytes += valueLength;
    return page.address() + FREE_BYTES + valueBytes - valueLength;
  }

  /** Sets a bit in the tag of the row added last. */
  public void flagLastRow(int flag) {
    tags.replaceLast(tags.get(rows - 1) | flag);
  }

  /** Ends the block and returns its offset in the page. It lasts until the next {@link #add}. */
  public int finish() {
    int shortestSuffix = (int) keyLengths.min() - prefixLength;
    int headWidth =
        Math.clamp(distinguishingLength - prefixLength, 0, Math.min(shortestSuffix, Long.BYTES));
    int tailOffset = prefixLength + headWidth;
    int tailStride = Math.min(shortestSuffix - headWidth, MAX_U16);
    int tailBytes = keyBytes - rows * tailOffset;
    int valueStride = (int) valueLengths.min();
    int valueStartWidth = valueLengths.startWidth(valueStride);
    int tailStartWidth = keyLengths.startWidth(tailOffset + tailStride);
    int frontBytes =
        Block.HEADER_BYTES
            + prefixLength
            + rows * (headWidth + tags.width() + sequences.width() + expiries.width())
            + (rows + 1) * (valueStartWidth + tailStartWidth)
            + tailBytes;
    finishedLength = frontBytes + valueBytes;
    // Estimate what packing saves. A codec would recover about half of the shared bytes anyway, and
    // packed rows spend a byte or two each on lengths.
    int savedBytes =
        (sharedBytes - (rows - 1) * prefixLength) / 2
            + rows * (valueStartWidth + tailStartWidth - 1);
    isWorthPacking = savedBytes > finishedLength / PACKING_DIVISOR;

    long values = page.address() + FREE_BYTES;
    // Columns are written in whole words, which may overwrite the start of the values.
    long firstValueWord = Memory.getLong(values);
    long header = values - frontBytes;
    Memory.putLong(
        header + Block.SHAPE_OFFSET,
        finishedLength | (long) rows << 32 | (long) prefixLength << 48);
    Memory.putLong(
        header + Block.WIDTHS_OFFSET,
        headWidth
            | tags.width() << 8
            | sequences.width() << 16
            | expiries.width() << 24
            | (long) valueStartWidth << 32
            | (long) tailStartWidth << 40
            | tags.min() << 48);
    Memory.putLong(header + Block.BASE_SEQUENCE_OFFSET, sequences.min());
    Memory.putLong(header + Block.BASE_EXPIRY_OFFSET, expiries.min());
    Memory.putLong(
        header + Block.STRIDES_OFFSET,
        valueStride | (long) tailStride << 16 | (long) tailBytes << 32);
    Memory.copy(keys, 0, header + Block.HEADER_BYTES, prefixLength);
    long next = writeKeyParts(header + Block.HEADER_BYTES + prefixLength, prefixLength, tailOffset);
    next = expiries.write(sequences.write(tags.write(next)));
    next = valueLengths.writeStarts(next, valueStride, valueStartWidth);
    next = keyLengths.writeStarts(next, tailOffset + tailStride, tailStartWidth);
    writeKeyParts(next, tailOffset, Integer.MAX_VALUE);
    Memory.putLong(values, firstValueWord);

    clear();
    return FREE_BYTES - frontBytes;
  }

  /** The length of the block that was finished last. */
  public int finishedLength() {
    return finishedLength;
  }

  /** Whether that block would take clearly less space as {@link PackedRows}. */
  public boolean isWorthPacking() {
    return isWorthPacking;
  }

  /** Writes the bytes in {@code [from, to)} of every key, in words, and returns their end. */
  private long writeKeyParts(long address, int from, int to) {
    long next = address;
    int start = 0;
    for (int row = 0; row < rows; row++) {
      int length = (int) keyLengths.get(row);
      int count = Math.min(length, to) - from;
      for (int i = 0; i < count; i += Long.BYTES) {
        Memory.putLong(next + i, (long) WORD.get(keys, start + from + i));
      }
      next += count;
      start += length;
    }
    return next;
  }

  private void clear() {
    keyLengths.clear();
    valueLengths.clear();
    tags.clear();
    sequences.clear();
    expiries.clear();
    rows = 0;
    keyBytes = 0;
    valueBytes = 0;
  }
}
