package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.io.FileType;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import org.jspecify.annotations.Nullable;

/**
 * Reads data blocks in file order for a compaction. It makes large aligned reads, bypasses the
 * cache, and always verifies checksums. One page holds both a window on the file and the decoded
 * block.
 */
public final class CompactionReadahead implements AutoCloseable {
  private static final int USUAL_BLOCK_BYTES = 12 << 10;

  private final PagePool pool;
  private final Page page;
  private final int maxReadBytes;
  private final boolean followsIndex;
  private int decodedAt = decodedAt(USUAL_BLOCK_BYTES);
  private @Nullable Table table;
  private long windowOffset;
  private int windowLength;
  private long frameOffset;
  private long nextOffset;
  private boolean closed;

  /** For a cursor that only goes forward. It ignores the index, which would take small reads. */
  public CompactionReadahead(PagePool pool, int maxReadBytes) {
    this(pool, maxReadBytes, false);
  }

  private CompactionReadahead(PagePool pool, int maxReadBytes, boolean followsIndex) {
    this.pool = pool;
    this.maxReadBytes = maxReadBytes & -Allocator.ALIGNMENT;
    this.followsIndex = followsIndex;
    this.page = pool.take();
  }

  /** For a cursor that must find the blocks as a read would. */
  public static CompactionReadahead followingIndex(PagePool pool) {
    return new CompactionReadahead(pool, Page.BYTES, true);
  }

  @Override
  public void close() {
    if (!closed) {
      pool.release(page);
      closed = true;
    }
  }

  boolean followsIndex() {
    return followsIndex;
  }

  /** Where the frame that was read last starts. */
  long frameOffset() {
    return frameOffset;
  }

  /** Opens the block that an index points to. It stays readable until the next call. */
  void open(Table from, long offset, int length, Block block) {
    long frame = page.address() + load(from, offset);
    if (Frame.type(frame) != Frame.DATA
        || Frame.length(frame) != length
        || Frame.rawLength(frame) > from.index().summary().maxBlockBytes()) {
      throw from.frames().damaged(offset, "a block does not match the table's index or summary");
    }
    decode(from, block);
  }

  /** Opens the first data block at or after an offset, which is 0 or that of a frame. */
  boolean openFrom(Table from, long offset, Block block) {
    nextOffset = offset;
    if (offset == 0) {
      cover(from, 0, FileType.HEADER_BYTES);
      from.frames().checkHeader(page);
      nextOffset = FileType.HEADER_BYTES;
    }
    return openNext(from, block);
  }

  /** Opens the next data block of the same table, if it has one. */
  boolean openNext(Table from, Block block) {
    try {
      return skipToData(from, block);
    } catch (CorruptionException e) {
      from.frames().checkAll(() -> {}); // The damage may be in a frame that was passed over.
      throw e;
    }
  }

  private boolean skipToData(Table from, Block block) {
    while (nextOffset < from.info().fileBytes()) {
      long header = page.address() + cover(from, nextOffset, Frame.HEADER_BYTES);
      if (Frame.type(header) == Frame.DATA) {
        load(from, nextOffset);
        decode(from, block);
        return true;
      }
      // Other frames are skipped unchecked, so that compaction can replace a damaged index or
      // filter. If a damaged length skips rows, the compaction's count of entries catches that.
      nextOffset += Frame.length(header);
    }
    return false;
  }

  /** Gets a whole frame into the window, checks it, and returns where in the page it is. */
  private int load(Table from, long offset) {
    int header = cover(from, offset, Frame.HEADER_BYTES);
    int length = Math.min(Frame.length(page.address() + header), Frame.MAX_BYTES);
    int at = cover(from, offset, length);
    from.frames().check(page, at, length, offset, Frame.type(page.address() + at), true);
    frameOffset = offset;
    nextOffset = offset + length;
    return at;
  }

  private void decode(Table from, Block block) {
    int at = (int) (frameOffset - windowOffset);
    int rawLength = Frame.rawLength(page.address() + at);
    if (decodedAt(rawLength) < decodedAt) {
      decodedAt = decodedAt(rawLength);
      table = null; // The window must make room.
      at = load(from, frameOffset);
    }
    from.frames().decode(page, at, frameOffset, page, decodedAt);
    from.frames().openChecked(block, page.address() + decodedAt, rawLength, frameOffset);
  }

  /** Moves the window over a range of the file unless it is there, and returns where that is. */
  @SuppressWarnings("ReferenceEquality")
  private int cover(Table from, long offset, int length) {
    if (from != table || offset < windowOffset || offset - windowOffset > windowLength - length) {
      FrameReader frames = from.frames();
      if (offset < 0 || offset > frames.fileBytes() - length) {
        throw frames.damaged(Math.max(0, offset), "a block lies outside the file");
      }
      table = null;
      windowOffset = offset & -Allocator.ALIGNMENT;
      long wanted = Math.max(Math.min(maxReadBytes, decodedAt), offset - windowOffset + length);
      windowLength = (int) Math.min(wanted, frames.fileBytes() - windowOffset);
      frames.read(windowOffset, windowLength, page);
      table = from;
    }
    return (int) (offset - windowOffset);
  }

  private static int decodedAt(int blockBytes) {
    return (Page.USABLE_BYTES - blockBytes) & -Allocator.ALIGNMENT;
  }
}
