package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import org.jspecify.annotations.Nullable;

/**
 * Reads data blocks in file order with large requests, past the cache, always verifying them. One
 * page holds both the window on the file and the decoded block.
 */
public final class Readahead implements AutoCloseable {
  private final PagePool pool;
  private final Page page;
  private final int maxReadBytes;
  private @Nullable Table table;
  private long windowOffset;
  private int windowLength;
  private int windowAt;

  public Readahead(PagePool pool, int maxReadBytes) {
    this.pool = pool;
    this.maxReadBytes = maxReadBytes;
    this.page = pool.take();
  }

  /** Opens a block, which stays readable until the next call. */
  @SuppressWarnings("ReferenceEquality")
  void open(Table from, long offset, int length, Block block) {
    FrameReader frames = from.frames();
    int maxBlockBytes = from.index().summary().maxBlockBytes();
    int decodedAt = (Page.USABLE_BYTES - maxBlockBytes) & -Allocator.ALIGNMENT;
    if (from != table
        || offset < windowOffset
        || length < Frame.HEADER_BYTES
        || offset - windowOffset > windowLength - length) {
      table = null;
      windowOffset = offset & -Allocator.ALIGNMENT;
      long wanted = Math.max(maxReadBytes & -Allocator.ALIGNMENT, offset - windowOffset + length);
      windowLength =
          Math.clamp(frames.fileBytes() - windowOffset, 0, (int) Math.min(wanted, decodedAt));
      windowAt = frames.read(windowOffset, windowLength, page);
      table = from;
    }
    int skipped = (int) (offset - windowOffset);
    int at = windowAt + skipped;
    if (windowLength - skipped < Frame.HEADER_BYTES) {
      throw frames.damaged(offset, "a pointer leads outside the file");
    }
    frames.check(page, at, windowLength - skipped, offset, Frame.DATA, true);
    int rawLength = Frame.rawLength(page.address() + at);
    if (rawLength > maxBlockBytes) {
      throw frames.damaged(offset, "a block does not match the table's summary");
    }
    frames.decode(page, at, offset, page, decodedAt);
    frames.openChecked(block, page.address() + decodedAt, rawLength, offset);
  }

  @Override
  public void close() {
    pool.release(page);
  }
}
