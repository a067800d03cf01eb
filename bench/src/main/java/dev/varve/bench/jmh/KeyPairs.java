package dev.varve.bench.jmh;

import dev.varve.internal.entry.Key;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Pairs of different keys, in an order that a branch predictor cannot learn. The keys are few
 * enough to stay in the CPU's caches.
 */
public final class KeyPairs {
  static final int COUNT = 1 << 16;
  private static final int KEYS = 64;

  private final Key[] keys = new Key[KEYS];
  private final byte[] lefts = new byte[COUNT];
  private final byte[] rights = new byte[COUNT];
  private int current;

  /** Any two keys have exactly {@code sharedBytes} in common. */
  public KeyPairs(int keyBytes, int sharedBytes) {
    Microbenchmark.check(
        0 <= sharedBytes && sharedBytes < keyBytes, "Keys must share less than their length");
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < KEYS; i++) {
      byte[] key = new byte[keyBytes];
      random.nextBytes(key);
      Arrays.fill(key, 0, sharedBytes, (byte) 'p');
      key[sharedBytes] = (byte) (i * 256 / KEYS);
      keys[i] = Key.of(key);
    }
    for (int pair = 0; pair < COUNT; pair++) {
      lefts[pair] = (byte) random.nextInt(KEYS);
      rights[pair] = (byte) ((lefts[pair] + random.nextInt(1, KEYS)) % KEYS);
    }
  }

  public void advance() {
    current = (current + 1) & (COUNT - 1);
  }

  public Key left() {
    return keys[lefts[current]];
  }

  public Key right() {
    return keys[rights[current]];
  }
}
