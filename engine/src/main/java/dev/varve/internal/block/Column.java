package dev.varve.internal.block;

import dev.varve.io.Memory;
import java.util.Arrays;

/** The numbers of one column while its block is built. */
final class Column {
  private long[] cells = new long[32];
  private int size;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;

  void add(long value) {
    if (size == cells.length) {
      cells = Arrays.copyOf(cells, 2 * size);
    }
    cells[size++] = value;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }

  /**
   * Replaces the last cell by a larger value. The minimum is left alone, and is still a valid base.
   */
  void replaceLast(long value) {
    cells[size - 1] = value;
    max = Math.max(max, value);
  }

  long get(int row) {
    return cells[row];
  }

  long min() {
    return min;
  }

  /** The bytes that a cell needs to hold its difference from the minimum. */
  int width() {
    return widthOf(max - min);
  }

  /**
   * For a column of lengths, the bytes that each start offset needs once the stride is subtracted.
   */
  int startWidth(long stride) {
    long excess = 0;
    for (int row = 0; row < size; row++) {
      excess += cells[row] - stride;
    }
    return widthOf(excess);
  }

  /** Writes the cells and returns their end. Up to seven bytes after it are overwritten. */
  long write(long address) {
    int width = width();
    for (int row = 0; row < size && width > 0; row++) {
      Memory.putLong(address + (long) row * width, cells[row] - min);
    }
    return address + (long) size * width;
  }

  /** Writes a column of lengths as starts, with the same overrun as {@link #write}. */
  long writeStarts(long address, long stride, int width) {
    long excess = 0;
    for (int row = 0; row <= size && width > 0; row++) {
      Memory.putLong(address + (long) row * width, excess);
      excess += row < size ? cells[row] - stride : 0;
    }
    return address + (size + 1L) * width;
  }

  void clear() {
    size = 0;
    min = Long.MAX_VALUE;
    max = Long.MIN_VALUE;
  }

  private static int widthOf(long unsigned) {
    return Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(unsigned), Byte.SIZE);
  }
}
