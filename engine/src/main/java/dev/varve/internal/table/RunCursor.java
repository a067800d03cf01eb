package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import dev.varve.internal.stats.Counters;
import org.jspecify.annotations.Nullable;

/** A reusable cursor on the rows of a sorted run. It holds no memory between calls. */
public final class RunCursor extends EntryCursor {
  private final BlockWalker blocks;
  private final Block data;
  private final Counters counters;
  private int row;
  private int tag;

  /** Whether {@link #key} starts with the prefix of the current block. */
  private boolean hasPrefix;

  /** Where the value is: in the block, or in the file if it is long. */
  private long valueOffset;

  /** A cursor that reads through the cache, or through {@code readahead} if there is one. */
  public RunCursor(TableContext context, @Nullable Readahead readahead) {
    blocks = new BlockWalker(context, readahead);
    data = blocks.data;
    counters = context.counters();
  }

  public RunCursor open(TableRun run) {
    blocks.open(run);
    return this;
  }

  /** Moves to exactly this key, for its versions alone: {@link #key()} is not set. */
  public boolean find(Key target, long hash) {
    if (!blocks.find(target, hash)) {
      return false;
    }
    row = search(target);
    if (row < 0) {
      counters.filterFalsePositives.increment();
      return false;
    }
    return load(false);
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
    while (older()) {
      // Passes over the older versions.
    }
    return stepForward() && load(true);
  }

  @Override
  public boolean previous() {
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
  public void readValue(ValueSink sink) {
    if ((tag & RowTag.LONG_VALUE) != 0) {
      blocks.table().frames().readChunks(valueOffset, valueLength, sink);
      return;
    }
    sink.write(0, data.address() + valueOffset, valueLength);
    while (!blocks.isIntact()) {
      blocks.openData();
      sink.write(0, data.address() + valueOffset, valueLength);
    }
  }

  /** Reads a long value for its checksums alone. */
  void checkValue() {
    if ((tag & RowTag.LONG_VALUE) != 0) {
      blocks.table().frames().readChunks(valueOffset, valueLength, (_, _, _) -> {});
    }
  }

  @Override
  public CorruptionException damaged(String problem) {
    return blocks.damaged(problem);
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
    while ((tag & RowTag.HAS_NEWER) != 0) {
      requireLink(stepBackward() && load(false), RowTag.HAS_OLDER);
    }
    return true;
  }

  /** Versions point at each other. A one-way link could send a backward scan round for ever. */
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
      if ((tag & RowTag.LONG_VALUE) != 0) {
        valueOffset = Frame.pointerOffset(data.address() + start);
        valueLength = Frame.pointerLength(data.address() + start);
      }
      if (blocks.isIntact()) {
        break;
      }
      hasPrefix = false;
      blocks.openData();
    }
    kind = tag & Kind.MASK;
    if (!Kind.isRow(kind) || ((tag & RowTag.LONG_VALUE) != 0 && !isValidLongValue())) {
      throw blocks.damaged("a row is malformed");
    }
    return true;
  }

  private boolean isValidLongValue() {
    return valueLength > Limits.MAX_INLINE_VALUE_BYTES
        && valueLength <= Limits.MAX_VALUE_BYTES
        && blocks.table().frames().mayHoldChunks(valueOffset, valueLength);
  }
}
