package dev.varve.io;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Slabs from the JDK, each in an arena of its own. Needs no native access. */
final class ArenaAllocator implements Allocator {
  private final Map<Long, Arena> arenas = new ConcurrentHashMap<>();

  @Override
  @SuppressWarnings("MustBeClosedChecker") // free() closes the arena.
  public long allocate(long bytes) {
    Ranges.checkSlab(bytes);
    Arena arena = Arena.ofShared();
    MemorySegment slab = arena.allocate(bytes, ALIGNMENT);
    long address = Memory.RAW ? slab.address() : SlabTable.add(slab);
    arenas.put(address, arena);
    return address;
  }

  @Override
  public void free(long address, long bytes) {
    Arena arena = arenas.remove(address);
    if (arena == null) {
      throw new IllegalArgumentException("No slab starts at 0x" + Long.toHexString(address));
    }
    if (!Memory.RAW) {
      SlabTable.remove(address);
    }
    arena.close();
  }
}
