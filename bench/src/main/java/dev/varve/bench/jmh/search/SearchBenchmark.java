package dev.varve.bench.jmh.search;

import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import dev.varve.internal.memtable.MemtableCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Gatherers;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/**
 * The four searches of a get, each for a random key that is present: in a memtable, for a file of a
 * run, in a table's index, and in a data block.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls build() first.
public class SearchBenchmark extends Microbenchmark {
  @Benchmark
  public boolean memtable(InMemtable in) {
    return in.cursor.find(in.targets.next());
  }

  @Benchmark
  public int file(InRun in) {
    return in.index.firstAbove(in.targets.next());
  }

  @Benchmark
  public int index(InIndex in) {
    return in.blockOf(in.targets.next());
  }

  @Benchmark
  public int block(InBlock in) {
    return in.rowOf(in.targets.next());
  }

  /** The engine's B+tree. */
  public static class InMemtable extends Haystack {
    /** The default is the number of rows of 20 + 400 bytes that fit in 64 MiB. */
    @Param("140000")
    public int entries;

    private MemtableCursor cursor;

    @Setup
    public void build() {
      List<Key> rows = new ArrayList<>(draw(entries));
      Collections.shuffle(rows, new SplittableRandom(2));
      cursor = memory.memtableOf(rows);
      checkAll(cursor::find);
    }
  }

  /** The limits of the files of a run. A file has one row, which its limit lies just above. */
  public static class InRun extends Haystack {
    @Param("4096")
    public int files;

    private KeyIndex index;

    @Setup
    public void build() {
      index = new KeyIndex(draw(files).stream().map(Key::successor).toList());
      checkAll(key -> index.firstAbove(key) == targets.row());
    }
  }

  /** The two levels of a table's index: the limits of its partitions, then one index block. */
  public static class InIndex extends Haystack {
    private static final int BLOCKS_PER_PARTITION = 128;
    private static final int POINTER_BYTES = 12;

    /** The default is the number of partitions in a table of 64 MiB. */
    @Param("64")
    public int partitions;

    private final Block block = new Block();
    private KeyIndex limits;
    private long[] indexBlocks;

    @Setup
    public void build() {
      List<List<Key>> separators =
          draw(partitions * BLOCKS_PER_PARTITION).stream()
              .gather(Gatherers.windowFixed(BLOCKS_PER_PARTITION))
              .toList();
      limits = new KeyIndex(separators.stream().map(it -> it.getLast().successor()).toList());
      indexBlocks = separators.stream().mapToLong(it -> newBlock(it, POINTER_BYTES)).toArray();
      checkAll(key -> blockOf(key) == targets.row());
    }

    private int blockOf(Key key) {
      int partition = limits.firstAbove(key);
      block.open(indexBlocks[partition]);
      return partition * BLOCKS_PER_PARTITION + block.search(key);
    }
  }

  /** One data block in the CPU's caches. */
  public static class InBlock extends Haystack {
    private static final int VALUE_BYTES = 100;

    /** The number of rows that fit in a block of 8 KiB. */
    private static final int ROWS = 64;

    private final Block block = new Block();
    private long address;

    @Setup
    public void build() {
      address = newBlock(draw(ROWS), VALUE_BYTES);
      checkAll(key -> rowOf(key) == targets.row());
    }

    private int rowOf(Key key) {
      block.open(address);
      return block.search(key);
    }
  }
}
