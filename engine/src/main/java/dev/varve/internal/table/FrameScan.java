package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.util.List;

/** Finds every sound frame of a file, without its index and whatever lies between them. */
public final class FrameScan implements AutoCloseable {
  /** The rest of the page takes a decoded block. */
  private static final int WINDOW_BYTES = Page.BYTES / 2;

  private static final List<String> TYPE_NAMES =
      List.of("", "data", "index", "filter", "chunk", "footer", "padding", "dictionary");

  private final SalvageFile source;
  private final PagePool pool;
  private final OpenFile file;
  private final Page page;
  private final FrameReader frames;
  private long windowOffset;
  private int windowLength;
  private long offset;
  private long end = FileType.HEADER_BYTES;
  private long skippedBytes;

  public FrameScan(TableContext context, SalvageFile source) throws IOException {
    this.source = source;
    pool = context.pool();
    page = pool.take();
    try {
      file = context.directory().fileSystem().open(source.path(), FileSystem.Mode.READ);
    } catch (IOException | RuntimeException e) {
      pool.release(page);
      throw e;
    }
    frames = source.frames(context);
  }

  /** Moves to the next sound frame, or to the end of the file and returns false. */
  public boolean next() {
    offset = end;
    while (offset < source.bytes() && !isAtFrame()) {
      offset++;
    }
    skippedBytes = offset - end;
    boolean found = offset < source.bytes();
    end = found ? offset + length() : offset;
    return found;
  }

  public long offset() {
    return offset;
  }

  /** The damaged bytes that the last move passed over. They end at {@link #offset}. */
  public long skippedBytes() {
    return skippedBytes;
  }

  public String typeName() {
    return TYPE_NAMES.get(Frame.type(header()));
  }

  public int length() {
    return Frame.length(header());
  }

  public int rawLength() {
    return Frame.rawLength(header());
  }

  @Override
  public void close() {
    frames.close();
    Failures.closeQuietly(file);
    pool.release(page);
  }

  boolean isData() {
    return Frame.type(header()) == Frame.DATA;
  }

  boolean isFooter() {
    return Frame.type(header()) == Frame.FOOTER;
  }

  /** Decodes the current frame. The block lasts until the next move. */
  void open(Block block) {
    frames.decode(page, cover(length()), offset, page, WINDOW_BYTES);
    frames.openChecked(block, page.address() + WINDOW_BYTES, rawLength(), offset);
  }

  /** The cheap tests come first, since damage is searched at every offset. */
  private boolean isAtFrame() {
    if (source.salt().isEmpty() || source.bytes() - offset < Frame.HEADER_BYTES) {
      return false;
    }
    int type = Frame.type(header());
    return type > 0
        && type < TYPE_NAMES.size()
        && rawLength() <= Block.MAX_BYTES
        && length() <= Math.min(Frame.MAX_BYTES, source.bytes() - offset)
        && Frame.checksumMatches(page, cover(length()), source.salt().getAsLong(), offset);
  }

  private long header() {
    return page.address() + cover(Frame.HEADER_BYTES);
  }

  /** Gets some bytes from {@link #offset} into the window, and returns where they are. */
  private int cover(int length) {
    if (offset + length > windowOffset + windowLength) {
      windowOffset = offset;
      windowLength = (int) Math.min(WINDOW_BYTES, source.bytes() - offset);
      Transfers.readWhatCanBe(file, offset, page.address(), windowLength);
    }
    return (int) (offset - windowOffset);
  }
}
