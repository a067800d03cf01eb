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
 * Copies of a stretch of memory of one filter's size, and the choice of a copy and a hash for each
 * call. Probes and comparisons both go through it, so they pay the same harness and miss the CPU's
 * caches equally often.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls allocate() first.
public class Copies {
  /** How calls meet memory. */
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

  /** The copies, unless there is only one. At 10 bits a key each has 20 KiB. */
  @Param("8192")
  public int filters;

  @Param("10")
  public int bitsPerKey;

  /** Far more than a branch predictor can learn. */
  final long[] hashes = new long[1 << 18];

  int lines;

  /** Always 0, which the JIT cannot know. It ties the next turn to a value and moves nothing. */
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

  /** Fills the copy at {@link #address}. JMH would give another state's set-up a new instance. */
  void fill() {}

  @TearDown
  public void free() {
    memory.close();
  }

  /** The copy does not come round with the hash, so a line is cold when it is next read. */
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

  /** Waits on the line and not on the answer, which is a branch that the processor would guess. */
  void advance() {
    advanceAfter(access == Access.DEPENDENT ? Memory.getLong(line()) : 0);
  }

  void advanceAfter(long value) {
    turn += access == Access.DEPENDENT ? 1 + ((int) value & zero) : 1;
  }
}
