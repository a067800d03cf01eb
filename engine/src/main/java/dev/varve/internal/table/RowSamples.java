package dev.varve.internal.table;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import java.util.Arrays;

/**
 * A sample of a table's rows, taken at equal distances in bytes. A row's chance of being in it is
 * proportional to its size.
 */
final class RowSamples {
  static final RowSamples NONE = new RowSamples(new long[0]);

  /** Even in a keyspace of one table, this many can tell a quarter from a tenth or a half. */
  static final int COUNT = 32;

  private static final int FIELD_BITS = 16;
  private static final int FIELD_MASK = (1 << FIELD_BITS) - 1;

  private final long[] positions;

  RowSamples(long[] positions) {
    this.positions = positions;
  }

  /** The position of a row of a block of a partition. */
  static long position(int partition, int block, int row) {
    return (long) partition << (2 * FIELD_BITS) | (long) block << FIELD_BITS | row;
  }

  static int partition(long position) {
    return (int) (position >>> (2 * FIELD_BITS));
  }

  static int block(long position) {
    return (int) (position >>> FIELD_BITS) & FIELD_MASK;
  }

  static int row(long position) {
    return (int) position & FIELD_MASK;
  }

  /** The row that has a given share of the bytes before it; -1 if there are no samples. */
  long at(double share) {
    return positions.length == 0
        ? -1
        : positions[Math.clamp((long) (share * positions.length), 0, positions.length - 1)];
  }

  /** Equal positions are written once, with their count, which keeps a tiny table tiny. */
  void encode(Encoder out) {
    for (int from = 0, to = 0; from < positions.length; from = to) {
      long position = positions[from];
      while (to < positions.length && positions[to] == position) {
        to++;
      }
      out.putVarint(to - from)
          .putVarint(partition(position))
          .putVarint(block(position))
          .putVarint(row(position));
    }
  }

  static RowSamples decode(Decoder in) {
    long[] positions = new long[COUNT];
    int count = 0;
    while (in.hasMore()) {
      int repeats = in.getInt(COUNT - count);
      long position =
          position(in.getInt(Integer.MAX_VALUE), in.getInt(FIELD_MASK), in.getInt(FIELD_MASK));
      Arrays.fill(positions, count, count + repeats, position);
      count += repeats;
    }
    return new RowSamples(Arrays.copyOf(positions, count));
  }
}
