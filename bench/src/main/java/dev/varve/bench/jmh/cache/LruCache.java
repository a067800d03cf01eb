package dev.varve.bench.jmh.cache;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.jmh.OffHeap;
import dev.varve.io.Memory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A hit locks its shard twice: to pin the block and make it the most recent, and to unpin it. */
final class LruCache implements HitPath {
  private static final int SHARDS = 64;

  private static final class Slot {
    final long address;

    @SuppressWarnings("UnusedVariable") // Eviction would read it.
    int pins;

    Slot(long address) {
      this.address = address;
    }
  }

  private static final class Shard {
    private final Map<Integer, Slot> byRecency =
        new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

    synchronized void add(int key, Slot slot) {
      byRecency.put(key, slot);
    }

    synchronized Slot pin(int key) {
      Slot slot = requireNonNull(byRecency.get(key));
      slot.pins++;
      return slot;
    }

    synchronized void unpin(Slot slot) {
      slot.pins--;
    }
  }

  private final OffHeap memory;
  private final Shard[] shards = Stream.generate(Shard::new).limit(SHARDS).toArray(Shard[]::new);

  LruCache(OffHeap memory) {
    this.memory = memory;
  }

  @Override
  public long add(int block) {
    Slot slot = new Slot(memory.allocate(BLOCK_BYTES + HEADER_BYTES));
    shards[block % SHARDS].add(block / SHARDS, slot);
    return slot.address;
  }

  @Override
  public long firstWord(int block) {
    Shard shard = shards[block % SHARDS];
    Slot slot = shard.pin(block / SHARDS);
    long word = Memory.getLong(slot.address);
    shard.unpin(slot);
    return word;
  }
}
