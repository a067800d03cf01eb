package dev.varve.flink;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * The seeds of a test: a few fixed ones, {@code -Dvarve.test.seeds} fresh ones, or one to replay.
 */
final class Seeds {
  private Seeds() {}

  static long[] upTo(int count) {
    Long replayed = Long.getLong("varve.test.seed");
    Integer fresh = Integer.getInteger("varve.test.seeds");
    return replayed != null
        ? new long[] {replayed}
        : (fresh != null
                ? new SplittableRandom().longs(fresh, 0, Long.MAX_VALUE)
                : LongStream.rangeClosed(1, count))
            .toArray();
  }
}
