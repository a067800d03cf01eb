package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.entry.ChunkSink;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.ReferenceTable;
import dev.varve.internal.memory.Scratch;
import dev.varve.io.Memory;

/**
 * Reads long and separated values through the cache, a chunk at a time. A separated value does not
 * move when its table is rewritten, so it stays cached.
 *
 * <pre>
 * chunk: | minus the file's id: i64 | offset: u64 | length of its frame: u32 | length: u32 | bytes |
 * </pre>
 */
final class ValueCache {
  private static final int OFFSET = 8;
  private static final int LENGTHS = 16;
  private static final int HEADER_BYTES = 24;

  /**
   * A value above this fraction of the budget is not cached. It would evict too much, even itself.
   */
  private static final int BUDGET_DIVISOR = 16;

  private ValueCache() {}

  /** As {@link FrameReader#readChunks}. */
  static void read(LiveFile file, long firstOffset, long end, int length, ChunkSink sink) {
    if (length / Page.BYTES >= file.context.pool().capacity() / BUDGET_DIVISOR) {
      file.frames().readChunks(firstOffset, end, length, sink);
      return;
    }
    long offset = firstOffset;
    for (int done = 0; done < length; done += Limits.CHUNK_BYTES) {
      int raw = Math.min(Limits.CHUNK_BYTES, length - done);
      long hash = hash(file.context, file.number(), offset);
      long reference = file.context.cache().references().get(hash);
      int frameLength = tryCopy(file, offset, hash, reference, done, raw, sink);
      offset +=
          frameLength > 0 ? frameLength : load(file, offset, end, hash, reference, done, raw, sink);
    }
  }

  /**
   * Prefetches into the CPU's cache the references of some rows' separated values, so that their
   * memory latencies overlap. The caller must use the result, or the JIT drops the loads.
   */
  static long fetch(TableContext context, Block block, int fromRow, int toRow) {
    long sum = 0;
    for (int row = fromRow; row < Math.min(toRow, block.rows()); row++) {
      if ((block.tag(row) & RowTag.SEPARATED) != 0) {
        long pointer = block.address() + block.valueOffset(row);
        long hash = hash(context, BlobPointer.fileAt(pointer), Frame.pointerOffset(pointer));
        sum += context.cache().references().touch(hash);
      }
    }
    return sum;
  }

  /** Hashes the file's number and not its id, since a blob pointer has only the number. */
  private static long hash(TableContext context, long file, long offset) {
    long store = System.identityHashCode(context.counters());
    return ReferenceTable.within(store, Checksums.mix(Checksums.mix(file) + offset));
  }

  /**
   * Copies a cached chunk to the sink, and returns the length of its frame. Returns 0 on a miss, or
   * if it was evicted during the copy; the caller must then load it.
   */
  private static int tryCopy(
      LiveFile file, long offset, long hash, long reference, int done, int raw, ChunkSink sink) {
    BlockCache cache = file.context.cache();
    if (!cache.holds(reference)) {
      return 0;
    }
    long address = cache.address(reference);
    long lengths = Memory.getLong(address + LENGTHS);
    if (Memory.getLong(address) != -file.id
        || Memory.getLong(address + OFFSET) != offset
        || lengths >>> Integer.SIZE != raw
        || !cache.holds(reference)) {
      return 0;
    }
    sink.write(done, address + HEADER_BYTES, raw);
    if (!cache.holds(reference)) {
      return 0;
    }
    file.context.counters().cacheHits.increment();
    if (cache.isAging(reference)) {
      cache.references().put(hash, cache.promote(reference, BlockCache.Queue.PROTECTED));
    }
    return (int) lengths;
  }

  private static int load(
      LiveFile file,
      long offset,
      long end,
      long hash,
      long evicted,
      int done,
      int raw,
      ChunkSink sink) {
    TableContext context = file.context;
    BlockCache cache = context.cache();
    ReferenceTable references = cache.references();
    context.counters().cacheMisses.increment();
    long reference;
    int frameLength;
    Scratch buffer = context.pool().takeScratch(FrameReader.bufferBytes(Frame.HEADER_BYTES + raw));
    try {
      int at = file.frames().readChunk(offset, end, raw, buffer);
      frameLength = Frame.length(buffer.address() + at);
      reference = cache.reserve(HEADER_BYTES + raw, cache.queueAfter(evicted), buffer);
      int start = BlockCache.offset(reference) + HEADER_BYTES;
      file.frames().decode(buffer, at, offset, cache.page(reference), start);
      long address = cache.address(reference);
      Memory.putLong(address, -file.id);
      Memory.putLong(address + OFFSET, offset);
      Memory.putLong(address + LENGTHS, (long) raw << Integer.SIZE | frameLength);
      sink.write(done, address + HEADER_BYTES, raw);
    } finally {
      buffer.pin.block = BlockCache.NONE;
      buffer.isInUse = false;
      context.pool().releaseScratch(buffer);
    }
    references.put(hash, reference);
    return frameLength;
  }
}
