package dev.varve.bench.jmh.block;

import dev.varve.internal.entry.Key;

/** A position in one block. A walk keeps to one direction. */
abstract class BlockCursor {
  final Key key = new Key();
  long sequence;
  int kind;
  long valueAddress;
  int valueLength;

  /** Moves to exactly this key, if the block has it. As in a get, {@link #key} is not set. */
  abstract boolean find(long block, Key target);

  /** Moves to the first row, for {@link #next}. */
  abstract void first(long block);

  /** Moves to the last row, for {@link #previous}. */
  abstract void last(long block);

  abstract boolean next();

  abstract boolean previous();
}
