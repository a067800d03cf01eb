package dev.varve.bench.jmh.search;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.bench.jmh.Targets;
import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What every search has: a shape of keys, memory to build in, and keys to look for. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and each set-up calls draw().
public abstract class Haystack {
  /**
   * RANDOM keys differ within the eight bytes that the engine compares as an integer, which is its
   * best case. GROUPED keys tie in those bytes, which is its worst.
   */
  @Param({"RANDOM", "GROUPED"})
  public KeyShape keys;

  final OffHeap memory = new OffHeap();
  Targets targets;

  private final Page blockPage = memory.page();

  @TearDown
  public void free() {
    memory.close();
  }

  /** Draws the targets among so many rows, and returns the keys of all rows in order. */
  List<Key> draw(int rows) {
    Microbenchmark.check(rows > 0, "There must be something to search");
    targets = new Targets(keys, rows);
    return IntStream.range(0, rows).mapToObj(row -> keys.key(row, rows)).toList();
  }

  /** Checks every answer that will be timed. */
  void checkAll(Predicate<Key> isAnsweredRight) {
    for (int i = 0; i < Targets.COUNT; i++) {
      Microbenchmark.check(isAnsweredRight.test(targets.next()), "A search gave a wrong answer");
    }
  }

  /** Builds one of the engine's blocks, and returns its address. */
  long newBlock(List<Key> sorted, int valueBytes) {
    BlockBuilder builder = new BlockBuilder(blockPage);
    sorted.forEach(key -> builder.add(key, Kind.PUT, 0, Expiry.NEVER, valueBytes));
    int offset = builder.finish();
    long address = memory.allocate(builder.finishedLength());
    Memory.copy(blockPage.address() + offset, address, builder.finishedLength());
    return address;
  }
}
