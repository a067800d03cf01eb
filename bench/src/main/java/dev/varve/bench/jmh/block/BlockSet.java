package dev.varve.bench.jmh.block;

import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rows in blocks of one layout, packed into the same kind of pages that the cache uses. */
final class BlockSet implements AutoCloseable {
  /** A block may exceed its target by a little. */
  private static final int ROOM_BYTES = 3 * BlockWriter.BLOCK_BYTES;

  /** A block's place in memory, and its rows from {@code firstRow} to before {@code endRow}. */
  record Stored(Page page, int offset, int length, int firstRow, int endRow) {
    long address() {
      return page.address() + offset;
    }
  }

  private final OffHeap memory = new OffHeap();
  private final List<Stored> blocks = new ArrayList<>();
  private Page page = memory.page();
  private int usedBytes;

  BlockSet(Layout layout, Rows rows) {
    BlockWriter writer = layout.newWriter(memory.page());
    ByteBuffer keyBytes = ByteBuffer.allocate(rows.keys().length());
    Key key = new Key();
    for (int row = 0; row < rows.count(); row++) {
      rows.putKey(row, keyBytes.clear());
      key.set(keyBytes.array(), 0, keyBytes.position());
      if (!writer.hasRoom(key, rows.valueBytes())) {
        finishBlock(writer, row);
      }
      rows.writeValue(row, writer.add(key, rows.kind(row), rows.sequence(row), rows.valueBytes()));
    }
    finishBlock(writer, rows.count());
  }

  /** Multiplies the blocks by copying their pages, which is far quicker than building more. */
  void repeat(int times) {
    List<Stored> originals = List.copyOf(blocks);
    for (int copy = 1; copy < times; copy++) {
      Map<Page, Page> copies = new HashMap<>();
      for (Stored it : originals) {
        Page target = copies.computeIfAbsent(it.page(), this::copyOf);
        blocks.add(new Stored(target, it.offset(), it.length(), it.firstRow(), it.endRow()));
      }
    }
  }

  /** In order of keys, one copy after another. */
  List<Stored> blocks() {
    return blocks;
  }

  @Override
  public void close() {
    memory.close();
  }

  private Page copyOf(Page original) {
    Page copy = memory.page();
    Memory.copy(original.address(), copy.address(), Page.BYTES);
    return copy;
  }

  private void finishBlock(BlockWriter writer, int endRow) {
    if (usedBytes + ROOM_BYTES > Page.USABLE_BYTES) {
      page = memory.page();
      usedBytes = 0;
    }
    int length = writer.finish(page.address() + usedBytes);
    int firstRow = blocks.isEmpty() ? 0 : blocks.getLast().endRow();
    blocks.add(new Stored(page, usedBytes, length, firstRow, endRow));
    usedBytes += Math.ceilDiv(length, Long.BYTES) * Long.BYTES;
  }
}
