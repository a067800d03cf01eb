package dev.varve.io;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Gives slabs made-up addresses, for a JVM that denies native access. */
final class SlabTable {
  private static final int OFFSET_BITS = 32;

  // Entry 0 stays empty, so that no slab has the address 0.
  private static volatile MemorySegment[] slabs = {MemorySegment.NULL};

  private SlabTable() {}

  static synchronized long add(MemorySegment slab) {
    int index = 1;
    while (index < slabs.length && slabs[index].byteSize() > 0) {
      index++;
    }
    set(index, slab);
    return (long) index << OFFSET_BITS;
  }

  static synchronized void remove(long address) {
    set((int) (address >>> OFFSET_BITS), MemorySegment.NULL);
  }

  static MemorySegment segment(long address) {
    return slabs[(int) (address >>> OFFSET_BITS)];
  }

  static long offset(long address) {
    return address & ((1L << OFFSET_BITS) - 1);
  }

  private static void set(int index, MemorySegment slab) {
    MemorySegment[] next = Arrays.copyOf(slabs, Math.max(slabs.length, index + 1));
    next[index] = slab;
    slabs = next;
  }
}
