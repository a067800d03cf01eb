package dev.varve.bench.workload;

import java.util.SplittableRandom;

/** Values as db_bench makes them: consecutive slices of a pool of pieces that each compress. */
public final class ValuePool {
  private static final int PIECE_BYTES = 100;
  private static final int POOL_BYTES = 10_486 * PIECE_BYTES; // About 1 MiB.

  private final byte[] pool;

  /** Each piece is random for a share of its length, and then repeats itself. */
  public ValuePool(int valueBytes, double randomShare, SplittableRandom random) {
    pool = new byte[Math.ceilDiv(POOL_BYTES + valueBytes, PIECE_BYTES) * PIECE_BYTES];
    random.nextBytes(pool);
    int period = Math.max(1, (int) (PIECE_BYTES * randomShare));
    for (int at = 0; at < pool.length; at++) {
      if (at % PIECE_BYTES >= period) {
        pool[at] = pool[at - period];
      }
    }
  }

  /** Fills a value with the slice of some number. */
  public void copy(long slice, byte[] value) {
    System.arraycopy(pool, Math.floorMod(slice * value.length, POOL_BYTES), value, 0, value.length);
  }
}
