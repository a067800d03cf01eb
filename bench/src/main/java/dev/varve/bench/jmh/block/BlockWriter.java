package dev.varve.bench.jmh.block;

import dev.varve.internal.entry.Key;

/** Builds one block after another in a page. */
interface BlockWriter {
  int BLOCK_BYTES = 8 << 10;

  boolean hasRoom(Key key, int valueLength);

  /** Adds a row, in order, and returns the address where the caller must put its value. */
  long add(Key key, int kind, long sequence, int valueLength);

  /** Ends the block, copies it to {@code address} and returns its length. */
  int finish(long address);
}
