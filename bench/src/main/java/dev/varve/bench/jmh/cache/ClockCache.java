package dev.varve.bench.jmh.cache;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.jmh.OffHeap;
import dev.varve.io.Memory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A hit takes no lock, but writes its entry twice: to pin and mark it, and to unpin it. */
final class ClockCache implements HitPath {
  /** The low half of an entry's state counts pins, and the high half uses, for the clock's hand. */
  private static final long PIN = 1;

  private static final long USE = 1L << 32;

  private record Slot(long address, AtomicLong state) {}

  private final OffHeap memory;
  private final Map<Integer, Slot> slots = new ConcurrentHashMap<>();

  ClockCache(OffHeap memory) {
    this.memory = memory;
  }

  @Override
  public long add(int block) {
    long address = memory.allocate(BLOCK_BYTES + HEADER_BYTES);
    slots.put(block, new Slot(address, new AtomicLong()));
    return address;
  }

  @Override
  public long firstWord(int block) {
    Slot slot = requireNonNull(slots.get(block));
    slot.state().getAndAdd(PIN + USE);
    long word = Memory.getLong(slot.address());
    slot.state().getAndAdd(-PIN);
    return word;
  }
}
