package dev.varve.bench.suite;

import dev.varve.options.Compression;

/**
 * What a suite uses for the options that the user leaves out.
 *
 * @param cacheBytes that of the set-up {@link Setup#CACHED}; the others have a small one
 * @param writeBufferBytes the same
 */
public record Defaults(
    long keys,
    int valueBytes,
    int threads,
    double durationSeconds,
    Setup setup,
    long cacheBytes,
    long writeBufferBytes,
    Compression compression) {
  static final long MIB = 1L << 20;

  /** Those of the published sequence. */
  static final Defaults USUAL = of(400, 1, Setup.CACHED, Compression.LZ4).sized(2_000_000, 3);

  static Defaults of(int valueBytes, int threads, Setup setup, Compression compression) {
    return new Defaults(0, valueBytes, threads, 0, setup, 2048 * MIB, 64 * MIB, compression);
  }

  Defaults sized(long keys, double durationSeconds) {
    return sized(keys, durationSeconds, cacheBytes, writeBufferBytes);
  }

  Defaults sized(long keys, double durationSeconds, long cacheBytes, long writeBufferBytes) {
    return new Defaults(
        keys,
        valueBytes,
        threads,
        durationSeconds,
        setup,
        cacheBytes,
        writeBufferBytes,
        compression);
  }
}
