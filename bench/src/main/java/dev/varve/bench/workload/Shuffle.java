package dev.varve.bench.workload;

/** A fixed random order of the numbers below a bound, computed without a table. */
public final class Shuffle {
  private static final long ODD = 0x9E37_79B9_7F4A_7C15L;
  private static final int ROUNDS = 3;

  private final long bound;
  private final long seed;
  private final long mask;
  private final int shift;

  public Shuffle(long bound, long seed) {
    int bits = Math.max(2, Long.SIZE - Long.numberOfLeadingZeros(bound - 1));
    this.bound = bound;
    this.seed = seed;
    this.mask = -1L >>> (Long.SIZE - bits);
    this.shift = bits / 2;
  }

  /**
   * The number at a position. It permutes the numbers below the next power of two, and repeats that
   * until the result is within the bound (cycle walking).
   */
  public long at(long position) {
    long number = position;
    do {
      for (int round = 0; round < ROUNDS; round++) {
        number = ((number + seed) * ODD) & mask;
        number ^= number >>> shift;
      }
    } while (number >= bound);
    return number;
  }

  /** A hash that gives no two numbers the same result. */
  static long mix(long number) {
    long hash = (number + 1) * ODD;
    hash = (hash ^ (hash >>> 32)) * ODD;
    return hash ^ (hash >>> 29);
  }
}
