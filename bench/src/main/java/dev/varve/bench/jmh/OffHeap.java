package dev.varve.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PageArena;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.io.Platform;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;

/** Memory from the engine's own pool, with its huge pages. Closing frees it all. */
public final class OffHeap implements AutoCloseable {
  /** The pool commits only what is taken. */
  private static final long BUDGET_BYTES = 16L << 30;

  private static final int CACHE_LINE_BYTES = 64;
  private static final long WRITE_BUFFER_BYTES = Tuning.defaults().writeBufferBytes();

  private final PagePool pool = new PagePool(Platform.allocator(), BUDGET_BYTES);
  private final PageArena arena = new PageArena(pool);
  private final List<Runnable> releases = new ArrayList<>();

  PagePool pool() {
    return pool;
  }

  public Page page() {
    Page page = pool.take();
    releases.add(() -> pool.release(page));
    return page;
  }

  /** The address of less than a page, at the start of a cache line. */
  public long allocate(int bytes) {
    return arena.allocate(bytes, CACHE_LINE_BYTES);
  }

  /** A cursor on a new memtable, into which the keys were put in this order, with no values. */
  public MemtableCursor memtableOf(List<Key> keys) {
    Memtable memtable = new Memtable(pool, WRITE_BUFFER_BYTES, 0, 0);
    releases.add(memtable::close);
    WriteBatch batch = new WriteBatch();
    keys.forEach(
        key -> batch.add(Kind.PUT, 0, ByteForm.ARRAY, key.toBytes(), new byte[0], Expiry.NEVER));
    batch.setFirstSequence(1);
    BatchReader writes = new BatchReader();
    writes.open(batch);
    while (writes.next()) {
      memtable.add(writes);
    }
    return new MemtableCursor().open(requireNonNull(memtable.tree(0)));
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    arena.close();
    pool.close();
  }
}
