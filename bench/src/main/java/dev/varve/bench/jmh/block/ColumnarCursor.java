package dev.varve.bench.jmh.block;

import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Key;

/** Reads the engine's {@link Block} with the calls that the engine's own cursor makes. */
final class ColumnarCursor extends BlockCursor {
  private final Block data = new Block();
  private int row;

  @Override
  boolean find(long block, Key target) {
    data.open(block);
    row = data.search(target);
    if (row < 0) {
      return false;
    }
    readCells();
    return true;
  }

  @Override
  void first(long block) {
    data.open(block);
    data.readPrefix(key);
    moveTo(0);
  }

  @Override
  void last(long block) {
    data.open(block);
    data.readPrefix(key);
    moveTo(data.rows() - 1);
  }

  @Override
  boolean next() {
    return moveTo(row + 1);
  }

  @Override
  boolean previous() {
    return moveTo(row - 1);
  }

  private boolean moveTo(int newRow) {
    if (newRow < 0 || newRow == data.rows()) {
      return false;
    }
    row = newRow;
    data.readSuffix(row, key);
    readCells();
    return true;
  }

  private void readCells() {
    kind = data.tag(row);
    sequence = data.sequence(row);
    int start = data.valueOffset(row);
    valueAddress = data.address() + start;
    valueLength = data.valueOffset(row + 1) - start;
  }
}
