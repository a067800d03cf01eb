package dev.varve.bench.jmh.merge;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.bench.jmh.Targets;
import dev.varve.internal.entry.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Rows dealt at random to sorted runs, and a merge of them. Each run is one of the engine's
 * memtables, so that a step of a run is cheap and the merge is most of what is measured.
 */
final class MergedRuns implements AutoCloseable {
  private static final KeyShape KEYS = KeyShape.DECIMAL;

  private final OffHeap memory = new OffHeap();
  private final int rows;
  private final Merge merge;
  private final Targets targets;

  /** Each run is about {@code fanout} times as large as the one before it. */
  MergedRuns(Algorithm algorithm, int runs, int fanout, int rows) {
    Microbenchmark.check(
        runs > 0 && rows >= runs && fanout > 0, "Needs a run, a row for each, and a fanout");
    this.rows = rows;
    List<List<Key>> keys = Stream.<List<Key>>generate(ArrayList::new).limit(runs).toList();
    SplittableRandom random = new SplittableRandom(1);
    for (int row = 0; row < rows; row++) {
      // Each run gets one of the last rows, so that none drops out of the merge early.
      int run = row >= rows - runs ? rows - 1 - row : drawRun(runs, fanout, random);
      keys.get(run).add(KEYS.key(row, rows));
    }
    merge = algorithm.merge(keys.stream().map(memory::memtableOf).toList());
    targets = new Targets(KEYS, rows);
    merge.seek(Key.START);
  }

  /** Moves to a random row. */
  Key seek() {
    merge.seek(targets.next());
    return merge.key();
  }

  /** Moves to the next row, or to the first after the last. */
  Key next() {
    if (!merge.next()) {
      merge.seek(Key.START);
    }
    return merge.key();
  }

  /** Checks some seeks and a walk over all rows, which ends on the first. */
  void check() {
    for (int i = 0; i < Math.min(rows, 1000); i++) {
      Microbenchmark.check(seek().equals(KEYS.key(targets.row(), rows)), "A seek went wrong");
    }
    merge.seek(Key.START);
    for (int row = 1; row <= rows; row++) {
      Microbenchmark.check(next().equals(KEYS.key(row % rows, rows)), "A row is out of order");
    }
  }

  @Override
  public void close() {
    memory.close();
  }

  private static int drawRun(int runs, int fanout, SplittableRandom random) {
    if (fanout == 1) {
      return random.nextInt(runs);
    }
    // A row moves on to the next newer run with a probability of 1 / fanout, starting from the
    // oldest.
    int run = runs - 1;
    while (run > 0 && random.nextInt(fanout) == 0) {
      run--;
    }
    return run;
  }
}
