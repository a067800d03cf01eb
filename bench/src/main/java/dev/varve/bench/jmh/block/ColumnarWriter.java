package dev.varve.bench.jmh.block;

import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;

/** Drives the engine's {@link BlockBuilder}. */
final class ColumnarWriter implements BlockWriter {
  private final Page page;
  private final BlockBuilder builder;

  ColumnarWriter(Page page) {
    this.page = page;
    builder = new BlockBuilder(page);
  }

  @Override
  public boolean hasRoom(Key key, int valueLength) {
    return builder.hasRoom(key.length(), valueLength, BLOCK_BYTES);
  }

  @Override
  public long add(Key key, int kind, long sequence, int valueLength) {
    return builder.add(key, kind, sequence, Expiry.NEVER, valueLength);
  }

  @Override
  public int finish(long address) {
    int offset = builder.finish();
    Memory.copy(page.address() + offset, address, builder.finishedLength());
    return builder.finishedLength();
  }
}
