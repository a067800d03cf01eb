package dev.varve.internal.table;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.ChunkSink;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import dev.varve.io.Memory;
import org.jspecify.annotations.Nullable;

/** A reusable cursor on the rows of a sorted run. It holds no memory between calls. */
public final class RunCursor extends EntryCursor {
  /**
   * How much of a block a backward scan prefetches at once: about what a core can have in flight.
   */
  private static final int BACKWARD_FETCH_BYTES = 2048;

  private static final int CACHE_LINE_BYTES = 64;
  private static final int FETCHED_REFERENCES = 8;

  /** After so many versions of one key, the rest are searched and not walked. */
  private static final int MAX_VERSIONS_WALKED = 8;

  private final BlockWalker blocks;
  private final Block data;

  private final BlobPointer blob = new BlobPointer();
  private int row;
  private int tag;

  /** Whether {@link #key} starts with the prefix of the current block. */
  private boolean hasPrefix;

  /** Where the value is: in the block, or in the file if it is long. */
  private long valueOffset;

  private boolean goesBack;

  /** The address from which values, or their references, were last fetched ahead. */
  private long fetchedFrom;

  @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping the loads.
  private int fetchedSum;

  /** A cursor that reads through the cache, or through {@code readahead} if there is one. */
  public RunCursor(TableContext context, @Nullable CompactionReadahead readahead) {
    this(new BlockWalker(context, readahead, null));
  }

  RunCursor(BlockWalker blocks) {
    this.blocks = blocks;
    data = blocks.data;
  }

  public RunCursor open(TableRun run) {
    blocks.open(run);
    return this;
  }

  /** Moves to exactly this key in order to read its versions. It does not set {@link #key()}. */
  public boolean find(Key target, long hash) {
    Table table = blocks.findTable(target);
    return table != null && blocks.findBlock(table, target, hash) && findInBlock(target);
  }

  /** The same in the block that has been found for it. */
  boolean findInBlock(Key target) {
    blocks.openData();

    row = search(target);
    return row >= 0 && load(false);
  }

  @Override
  public boolean seek(Key target) {
    if (!blocks.seek(target)) {
      return false;
    }
    int found = search(target);
    row = (found >= 0 ? found : ~found) - 1;
    return stepForward() && load(true);
  }

  @Override
  public boolean seekBefore(Key limit) {
    if (!blocks.seekEnd(limit)) {
      return false;
    }
    int found = search(limit);
    row = found >= 0 ? found : ~found;
    return stepBackward() && load(true) && rewind();
  }

  @Override
  public boolean next() {
    goesBack = false;
    if ((tag & RowTag.HAS_OLDER) != 0) {
      var _ = skipNewer(key, Long.MIN_VALUE);
    }
    return stepForward() && load(true);
  }

  @Override
  public boolean previous() {
    goesBack = true;
    return rewind() && stepBackward() && load(true) && rewind();
  }

  @Override
  public boolean older() {
    if ((tag & RowTag.HAS_OLDER) == 0) {
      return false;
    }
    requireLink(stepForward() && load(false), RowTag.HAS_NEWER);
    return true;
  }

  @Override
  public boolean skipNewer(Key current, long ceiling) {
    for (int walked = 0; sequence > ceiling; walked++) {
      if (walked == MAX_VERSIONS_WALKED && (tag & RowTag.HAS_OLDER) != 0 && blocks.usesCache()) {
        int from = blocks.skipWhile(true, () -> startsAbove(current, ceiling)) ? 0 : row;
        // Never move back, even if damage has put the rows out of order.
        row = Math.max(from, lastRowAbove(current, ceiling));
        load(false);
      }
      if (!older()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether a run of one table has a row in a range after a sequence number. Only a seek is legal
   * afterwards.
   */
  public boolean hasNewer(KeyRange range, long since) {
    boolean onRow = seek(range.start());
    while (onRow && key.isBefore(range.limit())) {
      if (sequence > since) {
        return true;
      }
      if (++row == data.rows()) {
        row = 0;
        hasPrefix = false;
        onRow = blocks.nextNewer(since, range.limit());
      }
      onRow = onRow && load(true);
    }
    return false;
  }

  @Override
  public void readValue(ValueSink sink) {
    if ((tag & RowTag.ELSEWHERE) != 0) {
      readChunks(sink);
      return;
    }
    sink.write(0, data.address() + valueOffset, valueLength);
    while (!blocks.isIntact()) {
      blocks.openData();
      sink.write(0, data.address() + valueOffset, valueLength);
    }
  }

  @Override
  protected boolean tryCopyValue(byte[] into) {
    if ((tag & RowTag.ELSEWHERE) != 0) {
      return false;
    }
    if (goesBack && valueLength <= BACKWARD_FETCH_BYTES / 2) {
      fetchEarlierValues();
    }
    Memory.copy(data.address() + valueOffset, into, 0, valueLength);
    return blocks.isIntact();
  }

  /**
   * Moves to the sampled row nearest to a byte of the run, separated values counted. Returns false
   * if its table has no samples, or has a newer version of it.
   */
  public boolean moveToSample(long totalBytesBefore) {
    hasPrefix = false;
    row = blocks.moveToSample(totalBytesBefore);
    return row >= 0 && load(true) && (tag & RowTag.HAS_NEWER) == 0;
  }

  /**
   * Whether the value is in a blob file that is known to be damaged. Compaction then leaves it
   * there.
   */
  public boolean isInDamagedFile() {
    return (tag & RowTag.SEPARATED) != 0 && blocks.context.damage().all().contains(blob.file);
  }

  /** Where the value is if it is separated, until the next move; else null. */
  public @Nullable BlobPointer blobPointer() {
    return (tag & RowTag.SEPARATED) != 0 ? blob : null;
  }

  /** Reads a long or separated value for its checksums alone. */
  void checkValue() {
    if ((tag & RowTag.ELSEWHERE) != 0) {
      readChunks((_, _, _) -> {});
    }
  }

  @Override
  public CorruptionException damaged(String problem) {
    return blocks.damaged(problem);
  }

  /**
   * Prefetches values for a backward scan. The processor prefetches rising addresses by itself, but
   * going back, each value would wait for memory in turn. Independent loads overlap their waits.
   */
  private void fetchEarlierValues() {
    long value = data.address() + valueOffset;
    if (value < fetchedFrom || value >= fetchedFrom + BACKWARD_FETCH_BYTES) {
      long end = value + valueLength;
      fetchedFrom = Math.max(data.address(), end - BACKWARD_FETCH_BYTES);
      int sum = 0;
      for (long line = fetchedFrom; line < end; line += CACHE_LINE_BYTES) {
        sum += Memory.getByte(line);
      }
      fetchedSum = sum;
    }
  }

  private void readChunks(ChunkSink sink) {
    boolean separated = (tag & RowTag.SEPARATED) != 0;
    LiveFile file = separated ? requireNonNull(blocks.table().blob(blob.file)) : blocks.table();
    long end = separated ? blob.offset + blob.storedBytes : file.frames().fileBytes();
    if (blocks.usesCache()) {
      int group = row & -FETCHED_REFERENCES;
      if (separated && hasPrefix && fetchedFrom != data.address() + group) {
        fetchedFrom = data.address() + group;
        fetchedSum =
            (int) ValueCache.fetch(blocks.context, data, group, group + FETCHED_REFERENCES);
      }
      ValueCache.read(file, valueOffset, end, valueLength, sink);
    } else {
      file.frames().readChunks(valueOffset, end, valueLength, sink);
    }
  }

  private int search(Key target) {
    hasPrefix = false;
    int found = data.search(target);
    while (!blocks.isIntact()) {
      blocks.openData();
      found = data.search(target);
    }
    return found;
  }

  /** Goes back to the newest version of the current key. */
  private boolean rewind() {
    for (int walked = 0; (tag & RowTag.HAS_NEWER) != 0; walked++) {
      if (walked % MAX_VERSIONS_WALKED == MAX_VERSIONS_WALKED - 1 && skipToFirstRow()) {
        break;
      }
      requireLink(stepBackward() && load(false), RowTag.HAS_OLDER);
    }
    return true;
  }

  /**
   * Moves back to the first row of the current key in the earliest block that starts with it, or
   * else in this block. Returns whether that is its newest version.
   */
  private boolean skipToFirstRow() {
    int from = row;
    if (startsAbove(key, -1)) {
      var _ = blocks.skipWhile(false, () -> startsAbove(key, -1));
    }
    row = Math.clamp(search(key), 0, from); // Only back, even if the rows are out of order.
    load(false);
    return (tag & RowTag.HAS_NEWER) == 0;
  }

  /** Whether the open block starts with a version of a key above a sequence number. */
  private boolean startsAbove(Key current, long ceiling) {
    while (true) {
      boolean starts = search(current) == 0 && data.sequence(0) + blocks.sequenceShift > ceiling;
      if (blocks.isIntact()) {
        return starts;
      }
    }
  }

  /** The last version of a key above a sequence number, in a block that has one. */
  private int lastRowAbove(Key current, long ceiling) {
    Key following = current.successor();
    while (true) {
      int end = search(following);
      int high = end >= 0 ? end : ~end;
      int low = Math.max(0, search(current));
      while (high - low > 1) {
        int middle = (low + high) >>> 1;
        if (data.sequence(middle) + blocks.sequenceShift > ceiling) {
          low = middle;
        } else {
          high = middle;
        }
      }
      if (blocks.isIntact()) {
        return low;
      }
    }
  }

  /**
   * Checks that neighbouring versions flag each other. Otherwise a backward scan could loop for
   * ever.
   */
  private void requireLink(boolean moved, int flagBack) {
    if (!moved || (tag & flagBack) == 0) {
      throw blocks.damaged("the versions of a key are cut short");
    }
  }

  private boolean stepForward() {
    if (++row < data.rows()) {
      return true;
    }
    row = 0;
    hasPrefix = false;
    return blocks.next();
  }

  private boolean stepBackward() {
    if (--row >= 0) {
      return true;
    }
    hasPrefix = false;
    boolean moved = blocks.previous();
    row = data.rows() - 1;
    return moved;
  }

  private boolean load(boolean withKey) {
    while (true) {
      if (withKey) {
        if (!hasPrefix) {
          data.readPrefix(key);
          hasPrefix = true;
        }
        data.readSuffix(row, key);
      }
      tag = data.tag(row);
      sequence = data.sequence(row) + blocks.sequenceShift;
      expiresAt = data.expiresAt(row);
      int start = data.valueOffset(row);
      valueOffset = start;
      valueLength = data.valueOffset(row + 1) - start;
      if ((tag & RowTag.ELSEWHERE) != 0) {
        loadPointer(data.address() + start);
      }
      if (blocks.isIntact()) {
        break;
      }
      hasPrefix = false;
      blocks.openData();
    }
    kind = tag & Kind.MASK;
    if (!Kind.isRow(kind) || ((tag & RowTag.ELSEWHERE) != 0 && !isValidPointer())) {
      throw blocks.damaged("a row is malformed");
    }
    return true;
  }

  private void loadPointer(long address) {
    valueOffset = Frame.pointerOffset(address);
    valueLength = Frame.pointerLength(address);
    if ((tag & RowTag.SEPARATED) != 0) {
      blob.read(address);
    }
  }

  private boolean isValidPointer() {
    boolean separated = (tag & RowTag.SEPARATED) != 0;
    LiveFile file = separated ? blocks.table().blob(blob.file) : blocks.table();
    return file != null
        && (separated
            ? kind == Kind.PUT && valueLength > 0 && blob.storedBytes > 0
            : valueLength > Limits.MAX_INLINE_VALUE_BYTES)
        && valueLength <= Limits.MAX_VALUE_BYTES
        && file.frames().mayHoldChunks(valueOffset, valueLength);
  }
}
