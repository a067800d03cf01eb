package dev.varve.bench.jmh.block;

import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;

/**
 * Builds the reference block. A row leaves out what its key shares with the one before, except at a
 * restart point.
 *
 * <pre>
 * block: | restarts: u16 | bytes of rows: u16 | offset of each restart: u16 | rows |
 * row:   | shared: u8 | unshared: u8 | value length: varint | unshared bytes | trailer | value |
 * </pre>
 *
 * <p>The trailer is eight bytes of sequence and kind. Unlike in LevelDB the restarts come first,
 * where the header's cache line brings them along, and take two bytes each.
 */
final class RestartWriter implements BlockWriter {
  static final int HEADER_BYTES = 4;
  static final int VARINT_BITS = 7;
  static final int VARINT_MORE = 1 << VARINT_BITS;

  private static final int MAX_KEY_BYTES = 255;
  private static final int MAX_VALUE_BYTES = BLOCK_BYTES;

  private final int interval;
  private final long restartsAddress;
  private final long rowsAddress;
  private final Key lastKey = new Key();
  private int rows;
  private int restarts;
  private int rowBytes;

  RestartWriter(Page page, int interval) {
    this.interval = interval;
    restartsAddress = page.address();
    rowsAddress = page.address() + Page.BYTES / 2;
  }

  @Override
  public boolean hasRoom(Key key, int valueLength) {
    int added = lengthsBytes(valueLength) + key.length() - shared(key) + Long.BYTES + valueLength;
    return rows == 0
        || HEADER_BYTES + (restarts + 1) * Short.BYTES + rowBytes + added <= BLOCK_BYTES;
  }

  @Override
  public long add(Key key, int kind, long sequence, int valueLength) {
    if (key.length() > MAX_KEY_BYTES || valueLength > MAX_VALUE_BYTES) {
      throw new IllegalArgumentException("The row is too long for the reference block");
    }
    if (rows % interval == 0) {
      Memory.putInt(restartsAddress + (long) restarts++ * Short.BYTES, rowBytes);
    }
    int shared = shared(key);
    int unshared = key.length() - shared;
    int varint =
        valueLength < VARINT_MORE
            ? valueLength
            : (valueLength % VARINT_MORE) | VARINT_MORE | ((valueLength >>> VARINT_BITS) << 8);
    long row = rowsAddress + rowBytes;
    Memory.putInt(row, shared | (unshared << 8) | (varint << 16));
    long suffix = row + lengthsBytes(valueLength);
    Memory.copy(key.array(), shared, suffix, unshared);
    Memory.putLong(suffix + unshared, (sequence << Byte.SIZE) | kind);
    long value = suffix + unshared + Long.BYTES;
    rowBytes = (int) (value + valueLength - rowsAddress);
    rows++;
    lastKey.set(key);
    return value;
  }

  @Override
  public int finish(long address) {
    int restartBytes = restarts * Short.BYTES;
    int length = HEADER_BYTES + restartBytes + rowBytes;
    Memory.putInt(address, restarts | (rowBytes << Short.SIZE));
    Memory.copy(restartsAddress, address + HEADER_BYTES, restartBytes);
    Memory.copy(rowsAddress, address + HEADER_BYTES + restartBytes, rowBytes);
    rows = 0;
    restarts = 0;
    rowBytes = 0;
    return length;
  }

  /** What the three lengths at the start of a row take. */
  static int lengthsBytes(int valueLength) {
    return valueLength < VARINT_MORE ? 3 : 4;
  }

  private int shared(Key key) {
    return rows % interval == 0 ? 0 : key.sharedPrefix(lastKey);
  }
}
