package dev.varve.bench.jmh.bloom;

import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.block.BloomFilter;
import dev.varve.io.Memory;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Many copies of a filter-sized region of memory, from which each call picks a copy and a hash.
 * Probes and comparisons both use this class, so they have the same overhead and miss the CPU's
 * caches equally often.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls allocate() first.
public class Copies {
  /** Whether the memory that a call reads is in the CPU's caches. */
  public enum Access {
    /** One copy, which stays in the CPU's caches. */
    CACHED,
    /** Any copy. The processor overlaps the cache misses of successive calls. */
    COLD,
    /** Any copy, chosen only once the line of the call before has arrived. */
    DEPENDENT
  }

  /** As many as the engine puts into its largest filter. */
  static final int KEYS = 16 << 10;

  private static final int GOLDEN_RATIO = 0x9e3779b9;

  @Param public Access access;

  /** The number of copies when access is not CACHED. At 10 bits a key, each has 20 KiB. */
  @Param("8192")
  public int filters;

  @Param("10")
  public int bitsPerKey;

  /** Far more than a branch predictor can learn. */
  final long[] hashes = new long[1 << 18];

  int lines;

  /**
   * Always 0, but the JIT cannot know that. It makes the next address depend on a loaded value
   * without changing the address.
   */
  int zero;

  private final OffHeap memory = new OffHeap();
  private long[] addresses;
  private int turn;

  @Setup
  public void allocate() {
    Microbenchmark.check(
        filters > 0 && bitsPerKey > 0 && bitsPerKey <= 32, "Needs filters of 1 to 32 bits");
    lines = BloomFilter.lines(KEYS, bitsPerKey);
    addresses = new long[access == Access.CACHED ? 1 : filters];
    for (int copy = 0; copy < addresses.length; copy++) {
      addresses[copy] = memory.allocate(lines * BloomFilter.LINE_BYTES);
    }
    fill();
    for (long copy : addresses) {
      Memory.copy(address(), copy, (long) lines * BloomFilter.LINE_BYTES);
    }
  }

  /**
   * Fills the copy at {@link #address}. Subclasses override this, because a set-up method in
   * another JMH state would be given a different instance.
   */
  void fill() {}

  @TearDown
  public void free() {
    memory.close();
  }

  /**
   * The start of the current copy. A repeated hash does not get the same copy again, so a cache
   * line has gone cold by the time it is next read.
   */
  long address() {
    long fraction = Integer.toUnsignedLong(turn * GOLDEN_RATIO);
    return addresses[(int) ((fraction * addresses.length) >>> 32)];
  }

  long hash() {
    return hashes[turn & (hashes.length - 1)];
  }

  /** The cache line that the engine's filter picks for the hash. */
  long line() {
    return address() + (((hash() >>> 32) * lines) >>> 32) * BloomFilter.LINE_BYTES;
  }

  /**
   * Moves on to the next call. A dependent call waits for the cache line itself, because the
   * probe's answer is a branch that the processor would predict without waiting.
   */
  void advance() {
    advanceAfter(access == Access.DEPENDENT ? Memory.getLong(line()) : 0);
  }

  void advanceAfter(long value) {
    turn += access == Access.DEPENDENT ? 1 + ((int) value & zero) : 1;
  }
}
