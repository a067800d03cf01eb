package dev.varve.internal.entry;

/**
 * The hash of a key that every filter uses. Tables store its bits, so it can never change. With
 * {@code fold(a, b)} as the XOR of the two halves of the unsigned 128-bit product:
 *
 * <pre>
 * h = SEED * (length + 1)
 * for each 8 bytes, as a big-endian word w padded with zeros:
 *   h = fold(h XOR w, WORD_MULTIPLIER) + h
 * hash = fold(h, FINAL_MULTIPLIER)
 * </pre>
 */
public final class KeyHash {
  private static final long SEED = 0x9e3779b97f4a7c15L;
  private static final long WORD_MULTIPLIER = 0xd6e8feb86659fd93L;
  private static final long FINAL_MULTIPLIER = 0xbf58476d1ce4e5b9L;

  private KeyHash() {}

  public static long of(Key key) {
    return ofPrefix(key, key.length());
  }

  /** The hash of a key's first {@code length} bytes, as if they were a key. */
  public static long ofPrefix(Key key, int length) {
    long hash = SEED * (length + 1);
    for (int offset = 0; offset < length; offset += Long.BYTES) {
      hash = fold(hash ^ key.head(offset, length), WORD_MULTIPLIER) + hash;
    }
    return fold(hash, FINAL_MULTIPLIER);
  }

  private static long fold(long a, long b) {
    return Math.unsignedMultiplyHigh(a, b) ^ (a * b);
  }
}
