package dev.varve.bench.jmh;

import dev.varve.internal.entry.Key;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/**
 * Random keys to look for. They are drawn in advance, so that drawing is not timed, and stored
 * contiguously, so that the processor prefetches them. Each is copied into one reused key, as a get
 * does.
 */
public final class Targets {
  /** Far more than a branch predictor can learn. */
  public static final int COUNT = 1 << 16;

  private final int[] rows;
  private final byte[] bytes;
  private final int keyLength;
  private final Key key = new Key();
  private int current;

  public Targets(KeyShape shape, int rowCount) {
    rows = new SplittableRandom(1).ints(COUNT, 0, rowCount).toArray();
    keyLength = shape.length();
    ByteBuffer drawn = ByteBuffer.allocate(COUNT * keyLength);
    for (int row : rows) {
      shape.put(drawn, row, rowCount);
    }
    bytes = drawn.array();
  }

  public Key next() {
    current = (current + 1) & (COUNT - 1);
    return key.set(bytes, current * keyLength, keyLength);
  }

  /** The row whose key {@link #next} returned last. */
  public int row() {
    return rows[current];
  }
}
