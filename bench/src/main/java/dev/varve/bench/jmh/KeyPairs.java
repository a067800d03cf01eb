package dev.varve.bench.jmh;

import dev.varve.internal.entry.Key;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Random pairs of different keys, which are few enough to stay in the CPU's caches. */
public final class KeyPairs {
  /** Which key of a pair is the greater. A comparison may branch on that. */
  public enum Order {
    /** Either, in a sequence too long for a branch predictor to learn. */
    RANDOM,
    /** Always the first. */
    ORDERED
  }

  static final int COUNT = 1 << 18;
  private static final int KEYS = 64;

  private final Key[] keys = new Key[KEYS];
  private final byte[] lefts = new byte[COUNT];
  private final byte[] rights = new byte[COUNT];
  private int current;

  /** Any two keys have exactly {@code sharedBytes} in common. */
  KeyPairs(int keyBytes, int sharedBytes, Order order) {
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
      int one = random.nextInt(KEYS);
      int other = (one + random.nextInt(1, KEYS)) % KEYS;
      boolean swap = order == Order.ORDERED && one < other;
      lefts[pair] = (byte) (swap ? other : one);
      rights[pair] = (byte) (swap ? one : other);
    }
  }

  void advance() {
    current = (current + 1) & (COUNT - 1);
  }

  Key left() {
    return keys[lefts[current]];
  }

  Key right() {
    return keys[rights[current]];
  }
}
