package dev.varve.testing;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import dev.varve.io.Platform;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Keeps freed slabs for the next pool, since a stress test makes millions of pools. */
public final class RecycledSlabs implements Allocator {
  private static final RecycledSlabs SHARED = new RecycledSlabs();

  private final Map<Long, Deque<Long>> freeBySize = new ConcurrentHashMap<>();

  private RecycledSlabs() {}

  /** The smallest pool that has scratch buffers. A stress test closes it in its arbiter. */
  public static PagePool newPool() {
    return new PagePool(SHARED, 16L * Page.BYTES);
  }

  @Override
  public long allocate(long bytes) {
    Long slab = freeSlabs(bytes).poll();
    return slab != null ? slab : Platform.allocator().allocate(bytes);
  }

  @Override
  public void free(long address, long bytes) {
    freeSlabs(bytes).push(address);
  }

  private Deque<Long> freeSlabs(long bytes) {
    return freeBySize.computeIfAbsent(bytes, _ -> new ConcurrentLinkedDeque<>());
  }
}
