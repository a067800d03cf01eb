package dev.varve.bench.jmh.bloom;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.KeyHash;
import dev.varve.io.Memory;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A filter of as many consecutive decimal keys as the engine puts into its largest. */
final class Filter {
  static final int KEYS = 16 << 10;

  /** Enough to know a rate of 1% to within a fiftieth of itself. */
  private static final int ABSENT_KEYS = 1 << 18;

  private final Placement placement;
  private final int lines;
  private final int probes;
  private final long address;

  Filter(Placement placement, int bitsPerKey, OffHeap memory) {
    this.placement = placement;
    lines = BloomFilter.lines(KEYS, bitsPerKey);
    probes = placement.probes(bitsPerKey);
    address = memory.allocate(bytes());
    placement.build(address, lines, probes, hashes(IntStream.range(0, KEYS)));
  }

  /** The hashes of some rows. The filter holds those below {@link #KEYS}. */
  static long[] hashes(IntStream rows) {
    return rows.mapToLong(row -> KeyHash.of(KeyShape.DECIMAL.key(row, KEYS))).toArray();
  }

  /** Returns the address of a new copy. */
  long copyTo(OffHeap memory) {
    long copy = memory.allocate(bytes());
    Memory.copy(address, copy, bytes());
    return copy;
  }

  boolean mayContain(long copy, long hash) {
    return placement.mayContain(copy, lines, probes, hash);
  }

  boolean hasEveryKey() {
    return shareLetThrough(IntStream.range(0, KEYS)) == 1;
  }

  double falsePositiveRate() {
    return shareLetThrough(IntStream.range(KEYS, KEYS + ABSENT_KEYS));
  }

  private double shareLetThrough(IntStream rows) {
    long[] hashes = hashes(rows);
    return (double) LongStream.of(hashes).filter(it -> mayContain(address, it)).count()
        / hashes.length;
  }

  private int bytes() {
    return lines * BloomFilter.LINE_BYTES;
  }
}
