package dev.varve.internal.table;

import dev.varve.error.StoreException;
import dev.varve.internal.block.Block;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.Scratch;
import dev.varve.io.Allocator;

/**
 * Caches the next blocks of a long scan with one read.
 *
 * <p>Once a cursor has stepped through two blocks of a run in one direction, a miss also loads as
 * many blocks ahead as it has passed. A range within two blocks therefore reads nothing extra. If
 * blocks are evicted before the cursor reaches them, it starts again from half as many as it used.
 *
 * <p>Failures are ignored here. The scan may end before a damaged block, and otherwise the block's
 * own read reports the damage.
 */
final class ScanReadahead {
  private static final int MAX_READ_BYTES = Page.BYTES - 2 * Allocator.ALIGNMENT;

  /**
   * One read is at most a 64th of the budget. More might not fit in the cache once decompressed.
   */
  private static final int READ_BYTES_PER_BUDGET_PAGE = Page.BYTES / 64;

  private ScanReadahead() {}

  /**
   * Loads the block of an index row, and up to {@code reach} after it or, if negative, before it.
   *
   * @param data is used to check the blocks
   * @return how many blocks it has tried to load
   */
  static int load(
      TableContext context,
      Table table,
      Block index,
      long indexReference,
      int row,
      int reach,
      Block data) {
    BlockCache cache = context.cache();
    long maxBytes =
        Math.min(MAX_READ_BYTES, (long) context.pool().capacity() * READ_BYTES_PER_BUDGET_PAGE);
    int step = Integer.signum(reach);
    int limitRow = Math.clamp((long) row + reach + step, -1, index.rows());
    long start = Long.MAX_VALUE;
    long end = 0;
    int endRow = row;
    for (; endRow != limitRow; endRow += step) {
      long offset = TableIndex.blockOffset(index, endRow);
      int length = TableIndex.blockLength(index, endRow);
      long reference = TableIndex.blockReference(index, endRow);
      if (!cache.holds(indexReference)) {
        return 0;
      }
      if (cache.holds(reference)
          || !table.frames().mayBeFrame(offset, length)
          || Math.max(end, offset + length) - Math.min(start, offset) > maxBytes) {
        break;
      }
      start = Math.min(start, offset);
      end = Math.max(end, offset + length);
    }
    if (endRow == row) {
      return 0;
    }
    // Before taking a buffer, since loading the index takes one too.
    TableIndex blocks = table.index();
    Scratch page = context.pool().takeScratch(FrameReader.bufferBytes((int) (end - start)));
    try {
      long pageStart = start - table.frames().read(start, (int) (end - start), page);
      for (int next = row; next != endRow; next += step) {
        long offset = TableIndex.blockOffset(index, next);
        int length = TableIndex.blockLength(index, next);
        long evicted = TableIndex.blockReference(index, next);
        if (!cache.holds(indexReference)) {
          return 0;
        }
        long reference =
            blocks.admitData(page, (int) (offset - pageStart), offset, length, evicted, data);
        cache.link(indexReference, TableIndex.slotOffset(index.length(), next), reference);
      }
    } catch (StoreException leftToTheBlocksOwnRead) {
      // The blocks before it are cached.
    } finally {
      page.isInUse = false;
      context.pool().releaseScratch(page);
    }
    return Math.abs(endRow - row);
  }
}
