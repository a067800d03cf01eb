package dev.varve.internal.table;

import dev.varve.io.Memory;

/**
 * Where a separated value lies. Reusable.
 *
 * <pre>
 * | offset: u64 | length of the value: u32 | length of its frames: u32 | blob file: u64 |
 * </pre>
 */
public final class BlobPointer {
  static final int BYTES = 24;

  private static final int STORED = Frame.POINTER_BYTES;
  private static final int FILE = STORED + Integer.BYTES;

  long file;
  long offset;
  int storedBytes;

  public int storedBytes() {
    return storedBytes;
  }

  public long file() {
    return file;
  }

  static long fileAt(long address) {
    return Memory.getLong(address + FILE);
  }

  void read(long address) {
    offset = Frame.pointerOffset(address);
    storedBytes = Memory.getInt(address + STORED);
    file = fileAt(address);
  }

  void write(long address, int valueLength) {
    Frame.putPointer(address, offset, valueLength);
    Memory.putInt(address + STORED, storedBytes);
    Memory.putLong(address + FILE, file);
  }
}
