package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scans every readable row of a table in order, and records the key ranges that cannot be read. */
public final class SalvageScan extends Entry implements AutoCloseable {
  /**
   * Damaged bytes.
   *
   * @param keys holds any rows that they had
   */
  public record Gap(long offset, long bytes, KeyRange keys) {}

  /** Finds a blob file by its number. */
  @FunctionalInterface
  public interface BlobFiles {
    /** Throws {@link CorruptionException} if it is missing. */
    SalvageFile get(long number);
  }

  private final TableContext context;
  private final SalvageFile file;
  private final long sequenceShift;
  private final BlobFiles blobFiles;
  private final FrameScan frames;
  private final Block block = new Block();
  private final BlobPointer blob = new BlobPointer();
  private final Key key = new Key();
  private final List<Gap> gaps = new ArrayList<>();
  private long rowsRead;
  private int rowsInBlock;
  private int row;
  private int tag;

  public SalvageScan(
      TableContext context, SalvageFile file, long sequenceShift, BlobFiles blobFiles)
      throws IOException {
    this.context = context;
    this.file = file;
    this.sequenceShift = sequenceShift;
    this.blobFiles = blobFiles;
    frames = new FrameScan(context, file);
  }

  /** Moves to the next version of this key, or else to the next key. */
  public boolean next() {
    if (++row < rowsInBlock) {
      load();
      return true;
    }
    int knownGaps = gaps.size();
    Key start =
        rowsRead == 0 ? Key.START : (tag & RowTag.HAS_OLDER) != 0 ? key.copy() : key.successor();
    boolean found = nextBlock();
    if (found) {
      load();
    }
    if (gaps.size() > knownGaps) {
      Key limit = !found ? Key.END : (tag & RowTag.HAS_NEWER) != 0 ? key.successor() : key.copy();
      gaps.subList(knownGaps, gaps.size())
          .replaceAll(gap -> new Gap(gap.offset(), gap.bytes(), new KeyRange(start, limit)));
    }
    return found;
  }

  /** The current key. It changes with the next move. */
  public Key key() {
    return key;
  }

  public long rowsRead() {
    return rowsRead;
  }

  /** The damage so far. A table that ends too soon has a last gap of no bytes. */
  public List<Gap> gaps() {
    return gaps;
  }

  /** Where the value is if it is separated, until the next move; else null. */
  public @Nullable BlobPointer blobPointer() {
    return (tag & RowTag.SEPARATED) != 0 ? blob : null;
  }

  /** Throws {@link CorruptionException} if the value lies apart from its row, and is damaged. */
  @Override
  public void readValue(ValueSink sink) {
    long inline = block.address() + block.valueOffset(row);
    if ((tag & RowTag.ELSEWHERE) == 0) {
      sink.write(0, inline, valueLength);
      return;
    }
    SalvageFile holder = (tag & RowTag.SEPARATED) != 0 ? blobFiles.get(blob.file) : file;
    try (FrameReader chunks = holder.frames(context)) {
      holder.readable(() -> {
        chunks.readChunks(Frame.pointerOffset(inline), valueLength, sink);
        return sink;
      });
    }
  }

  @Override
  public void close() {
    frames.close();
  }

  private boolean nextBlock() {
    row = 0;
    rowsInBlock = 0;
    boolean atFooter = false;
    while (frames.next()) {
      noteSkipped();
      atFooter = frames.isFooter();
      try {
        if (frames.isData()) {
          frames.open(block);
          rowsInBlock = block.rows();
          return true;
        }
      } catch (CorruptionException malformed) {
        gaps.add(new Gap(frames.offset(), frames.length(), KeyRange.ALL));
      }
    }
    noteSkipped();
    if (!atFooter && frames.skippedBytes() == 0) {
      gaps.add(new Gap(file.bytes(), 0, KeyRange.ALL));
    }
    return false;
  }

  private void noteSkipped() {
    long bytes = frames.skippedBytes();
    if (bytes > 0) {
      gaps.add(new Gap(frames.offset() - bytes, bytes, KeyRange.ALL));
    }
  }

  private void load() {
    rowsRead++;
    block.readPrefix(key);
    block.readSuffix(row, key);
    tag = block.tag(row);
    kind = tag & Kind.MASK;
    sequence = block.sequence(row) + sequenceShift;
    expiresAt = block.expiresAt(row);
    long inline = block.address() + block.valueOffset(row);
    valueLength =
        (tag & RowTag.ELSEWHERE) != 0
            ? Math.clamp(Frame.pointerLength(inline), 0, Limits.MAX_VALUE_BYTES)
            : block.valueOffset(row + 1) - block.valueOffset(row);
    if ((tag & RowTag.SEPARATED) != 0) {
      blob.read(inline);
    }
  }
}
