package dev.varve.testing.fs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A file's content without its size. Sectors never change, so that copies can share them. */
final class Sectors {
  static final int BYTES = 512;

  private static final byte[] ZEROS = new byte[BYTES];

  private final List<byte[]> sectors = new ArrayList<>();

  static int indexOf(long position) {
    return Math.toIntExact(position / BYTES);
  }

  static int offsetOf(long position) {
    return (int) (position % BYTES);
  }

  /** The sector with zeros from {@code offset} on. */
  static byte[] cut(byte[] sector, int offset) {
    return offset == 0 ? ZEROS : Arrays.copyOf(Arrays.copyOf(sector, offset), BYTES);
  }

  /** All sectors from this index on are zeros. */
  int count() {
    return sectors.size();
  }

  byte[] get(int index) {
    return index < sectors.size() ? sectors.get(index) : ZEROS;
  }

  void set(int index, byte[] sector) {
    while (sectors.size() <= index) {
      sectors.add(ZEROS);
    }
    sectors.set(index, sector);
  }

  void zeroFrom(long position) {
    int index = indexOf(position);
    if (index < sectors.size()) {
      sectors.set(index, cut(sectors.get(index), offsetOf(position)));
      sectors.subList(index + 1, sectors.size()).clear();
    }
  }

  Sectors copy() {
    Sectors copy = new Sectors();
    copy.sectors.addAll(sectors);
    return copy;
  }
}
