package dev.varve.internal.block;

import dev.varve.io.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Converts a {@link Block} of short rows to a form that compresses better, and back. Reusable.
 *
 * <pre>
 * packed: | header | prefix | tags | sequences | expiries | rows |
 * row:    | shared: varint | length of the rest: varint | rest of the key | value length: varint | value |
 * </pre>
 *
 * <p>A block's columns compress badly: its keys repeat what their neighbours share, and its start
 * offsets never repeat. In the packed form, the first five parts are the block's own. After the
 * block's prefix, a key consists of {@code shared} bytes of the previous key and then the rest. A
 * value's length is stored minus the block's value stride, and is left out if all values have the
 * same length. The packed form is never longer than the block.
 */
final class PackedRows {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /**
   * Bytes are copied in whole words, so every array and every column has one spare word at its end.
   */
  private static final int SPARE = Long.BYTES;

  private static final int VARINT_BITS = 7;
  private static final int MAX_ROW_OVERHEAD_BYTES = 9;

  private final Block block = new Block();
  private byte[] columns = {};
  private byte[] packed = {};
  private byte[] key = {};
  private int at;

  /** Where the packed form of a block of this size must be put for {@link #unpack}. */
  byte[] buffer(int blockBytes) {
    if (key.length < blockBytes + SPARE) {
      int size = blockBytes + blockBytes / 4 + 8 * SPARE;
      packed = new byte[size];
      columns = new byte[size + 8 * SPARE];
      key = new byte[size];
    }
    return packed;
  }

  /** Packs a block in place and returns its new length, or returns -1 if it would not shrink. */
  int pack(long address, int length) {
    block.open(address);
    buffer(length + MAX_ROW_OVERHEAD_BYTES * block.rows());
    Memory.copy(address, columns, 0, length);
    at = 0;
    append(columns, 0, block.heads);
    append(columns, block.tags, block.valueStarts - block.tags);
    int previousLength = 0;
    for (int row = 0; row < block.rows(); row++) {
      int head = block.heads + row * block.headWidth;
      int tail = block.tails + block.tailStart(row);
      int keyLength = block.headWidth + block.tailStart(row + 1) - block.tailStart(row);
      int shared = replaceKey(0, head, block.headWidth, previousLength);
      int sharedTail =
          replaceKey(block.headWidth, tail, keyLength - block.headWidth, previousLength);
      shared += shared == block.headWidth ? sharedTail : 0;
      previousLength = keyLength;
      appendVarint(shared);
      appendVarint(keyLength - shared);
      append(key, shared, keyLength - shared);
      int valueLength = block.valueOffset(row + 1) - block.valueOffset(row);
      if (block.valueStartWidth > 0) {
        appendVarint(valueLength - block.valueStride);
      }
      append(columns, block.valueOffset(row), valueLength);
    }

    if (at >= length) {
      return -1;
    }
    Memory.copy(packed, 0, address, at);
    return at;
  }

  /**
   * Rebuilds a block from the start of {@link #buffer}. Returns false if that is malformed. Either
   * way it writes within the block, which has yet to be checked.
   */
  boolean unpack(int packedLength, long address, int length) {
    if (Math.min(packedLength, length) < Block.HEADER_BYTES) {
      return false;
    }
    Memory.copy(packed, 0, address, Block.HEADER_BYTES);
    block.open(address);
    if (!block.hasSoundHeader(length)) {
      return false;
    }
    try {
      at = block.heads + block.valueStarts - block.tags;
      if (!unpackRows(length) || at != packedLength) {
        return false;
      }
    } catch (IndexOutOfBoundsException beyondTheArrays) {
      return false;
    }
    Memory.copy(packed, 0, address, block.heads);
    Memory.copy(packed, block.heads, address + block.tags, block.valueStarts - block.tags);
    copyColumn(0, block.heads, block.tags, address);
    copyColumn(1, block.valueStarts, block.tailStarts, address);
    copyColumn(2, block.tailStarts, block.tails, address);
    copyColumn(3, block.tails, block.values, address);
    copyColumn(4, block.values, length, address);
    return true;
  }

  /**
   * Rebuilds five columns in the scratch array. Each is shifted one word further than the last, so
   * that a write past the end of one does not damage the next.
   */
  private boolean unpackRows(int length) {
    byte[] from = packed;
    byte[] to = columns;
    int headWidth = block.headWidth;
    int valueStartWidth = block.valueStartWidth;
    int tailStartWidth = block.tailStartWidth;
    int tails = block.tails + 3 * SPARE;
    int values = block.values + 4 * SPARE;
    int tailBytes = 0;
    int valueBytes = 0;
    int keyLength = 0;
    for (int row = 0; ; row++) {
      long valueStart = valueBytes - (long) row * block.valueStride;
      long tailStart = tailBytes - (long) row * block.tailStride;
      WORD.set(to, block.valueStarts + SPARE + row * valueStartWidth, valueStart);
      WORD.set(to, block.tailStarts + 2 * SPARE + row * tailStartWidth, tailStart);
      if (row == block.rows()) {
        return tailBytes == block.values - block.tails && valueBytes == length - block.values;
      }
      int shared = readVarint();
      int rest = readVarint();
      if (shared > keyLength || shared + rest < headWidth) {
        return false;
      }
      keyLength = shared + rest;
      at += copy(from, at, key, shared, rest);
      WORD.set(to, block.heads + row * headWidth, (long) WORD.get(key, 0));
      tailBytes += copy(key, headWidth, to, tails + tailBytes, keyLength - headWidth);
      int valueLength = block.valueStride + (valueStartWidth > 0 ? readVarint() : 0);
      at += copy(from, at, to, values + valueBytes, valueLength);
      valueBytes += valueLength;
    }
  }

  private void copyColumn(int number, int start, int end, long address) {
    Memory.copy(columns, start + number * SPARE, address + start, end - start);
  }

  /**
   * Copies part of the next key over the previous key, and returns how many leading bytes matched.
   */
  private int replaceKey(int place, int source, int count, int previousLength) {
    int common = Math.clamp(previousLength - place, 0, count);
    int same = Arrays.mismatch(key, place, place + common, columns, source, source + common);
    System.arraycopy(columns, source, key, place, count);
    return same < 0 ? common : same;
  }

  private void append(byte[] source, int from, int count) {
    at += copy(source, from, packed, at, count);
  }

  private void appendVarint(int value) {
    int left = value;
    for (; left >= 1 << VARINT_BITS; left >>>= VARINT_BITS) {
      packed[at++] = (byte) (left | 1 << VARINT_BITS);
    }
    packed[at++] = (byte) left;
  }

  /** Reads a varint of at most three bytes, which is enough for any length in a block. */
  private int readVarint() {
    int first = packed[at++];
    if (first >= 0) {
      return first;
    }
    int second = packed[at++];
    int third = second >= 0 ? 0 : packed[at++] & 0xff;
    return (first & 0x7f) | (second & 0x7f) << VARINT_BITS | third << (2 * VARINT_BITS);
  }

  /** Copies whole words and returns {@code count}. Most copies take just one load and one store. */
  private static int copy(byte[] source, int from, byte[] target, int to, int count) {
    WORD.set(target, to, (long) WORD.get(source, from));
    for (int i = Long.BYTES; i < count; i += Long.BYTES) {
      WORD.set(target, to + i, (long) WORD.get(source, from + i));
    }
    return count;
  }
}
