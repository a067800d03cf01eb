package dev.varve.bench.jmh.block;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.internal.entry.Key;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A search and a step either way in blocks that are not in the CPU's caches. Each reads the row's
 * sequence, its kind and the first word of its value. A fork loads one layout, so its calls are
 * inlined.
 */
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls build() first.
public class BlockBenchmark extends Microbenchmark {
  /** The rows that are built. The rest of the memory holds copies of them. */
  private static final int DISTINCT_MEBIBYTES = 2;

  @Param public KeyShape keys;

  @Param({"16", "400"})
  public int valueBytes;

  @Param public Layout layout;

  @Param("128")
  public int mebibytes;

  private Rows rows;
  private BlockSet set;
  private BlockCursor cursor;

  /** Shuffled, as in a cache, so that the hardware cannot fetch the next block ahead. */
  private long[] walk;

  private int position;

  @Setup
  public void build() {
    rows = Rows.filling(DISTINCT_MEBIBYTES, keys, valueBytes);
    set = new BlockSet(layout, rows);
    set.repeat(mebibytes / DISTINCT_MEBIBYTES);
    cursor = layout.newCursor();
    List<BlockSet.Stored> shuffled = new ArrayList<>(set.blocks());
    Collections.shuffle(shuffled, new SplittableRandom(1));
    walk = shuffled.stream().mapToLong(BlockSet.Stored::address).toArray();
    // A cursor that has not gone back yet has no previous row, so this starts either walk.
    cursor.first(walk[0]);
  }

  @TearDown
  public void free() {
    set.close();
  }

  @Benchmark
  public long search(Probes probes) {
    int probe = probes.advance();
    probes.key.set(probes.keyBytes, probe * keys.length(), keys.length());
    if (!cursor.find(probes.blocks[probe], probes.key)) {
      throw new IllegalStateException("Key " + probes.key + " was not found");
    }
    return digest();
  }

  @Benchmark
  public long stepForward() {
    if (!cursor.next()) {
      cursor.first(nextBlock());
    }
    return digest() + cursor.key.length();
  }

  @Benchmark
  public long stepBackward() {
    if (!cursor.previous()) {
      cursor.last(nextBlock());
    }
    return digest() + cursor.key.length();
  }

  private long nextBlock() {
    position = position + 1 == walk.length ? 0 : position + 1;
    return walk[position];
  }

  private long digest() {
    return cursor.sequence + cursor.kind + cursor.valueLength + Memory.getLong(cursor.valueAddress);
  }

  /** Random keys with their blocks, drawn ahead so that neither drawing nor an index is timed. */
  @State(Scope.Thread)
  public static class Probes {
    /** Enough that the lines they touch have left the caches when they come round again. */
    private static final int COUNT = 1 << 19;

    private final Key key = new Key();
    private final long[] blocks = new long[COUNT];
    private byte[] keyBytes;
    private int current;

    @Setup
    public void draw(BlockBenchmark benchmark) {
      SplittableRandom random = new SplittableRandom(2);
      List<BlockSet.Stored> stored = benchmark.set.blocks();
      ByteBuffer drawn = ByteBuffer.allocate(COUNT * benchmark.keys.length());
      for (int probe = 0; probe < COUNT; probe++) {
        BlockSet.Stored block = stored.get(random.nextInt(stored.size()));
        blocks[probe] = block.address();
        benchmark.rows.putKey(random.nextInt(block.firstRow(), block.endRow()), drawn);
      }
      keyBytes = drawn.array();
    }

    private int advance() {
      current = (current + 1) & (COUNT - 1);
      return current;
    }
  }
}
