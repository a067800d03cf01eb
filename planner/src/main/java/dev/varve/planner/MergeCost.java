package dev.varve.planner;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Ways to merge sorted runs, and the comparisons that each makes for a row if keys are uniform. */
public enum MergeCost {
  /** Looks at every run for every row, as LevelDB does. */
  LINEAR,
  /** A binary heap. */
  HEAP,
  /** A heap that remembers which of the root's children is less, as RocksDB's does. */
  HEAP_REMEMBERING_ROOT,
  /** A heap that remembers the lesser of every pair of siblings. */
  HEAP_REMEMBERING_ALL;

  private static final int SIMULATED_ROWS = 1_000_000;
  private static final long SEED = 1;

  /** The relative sizes of runs that each hold {@code fanout} times the one before. */
  public static double[] geometricRuns(int runs, double fanout) {
    double[] entries = new double[runs];
    Arrays.setAll(entries, run -> Math.pow(fanout, run));
    return entries;
  }

  /** For runs of these relative sizes. Heaps are simulated, with a fixed seed. */
  public double comparisonsPerRow(double... runEntries) {
    double[] entries = Arrays.stream(runEntries).filter(count -> count > 0).toArray();
    if (this == LINEAR || entries.length <= 1) {
      return Math.max(0, entries.length - 1);
    }
    Heap heap = new Heap(entries, rememberedParents());
    for (int row = 0; row < SIMULATED_ROWS; row++) {
      heap.next();
    }
    return (double) heap.comparisons / SIMULATED_ROWS;
  }

  /**
   * A bound in closed form for seven runs, which fill a heap of three rows, at this fanout.
   *
   * <p>Every row compares the root with its lesser child. When the leading run changes, the old
   * root sinks and meets a second pair of siblings, and the first pair has to be compared anew. The
   * second pair changes only if the root sinks again, which takes a row from neither of the two
   * largest runs.
   */
  public double boundForSevenRuns(double fanout) {
    double[] entries = geometricRuns(7, fanout);
    double total = Arrays.stream(entries).sum();
    double leaderChanges = 1 - Arrays.stream(entries).map(n -> Math.pow(n / total, 2)).sum();
    double fromSmallRun = 1 - (entries[6] + entries[5]) / total;
    return switch (this) {
      case LINEAR -> entries.length - 1;
      case HEAP -> 2 + 2 * leaderChanges;
      case HEAP_REMEMBERING_ROOT -> 1 + 3 * leaderChanges;
      case HEAP_REMEMBERING_ALL -> 1 + 2 * leaderChanges + fromSmallRun;
    };
  }

  private int rememberedParents() {
    return switch (this) {
      case LINEAR, HEAP -> 0;
      case HEAP_REMEMBERING_ROOT -> 1;
      case HEAP_REMEMBERING_ALL -> Integer.MAX_VALUE;
    };
  }

  /** A heap of endless runs, whose keys lie at random with a density that matches their size. */
  private static final class Heap {
    private static final int UNKNOWN = 0;

    private record Head(double key, double density) {}

    private final SplittableRandom random = new SplittableRandom(SEED);
    private final Head[] heads;
    private final int[] lesserChild;
    private final int rememberedParents;
    private long comparisons;

    Heap(double[] entries, int rememberedParents) {
      this.heads =
          Arrays.stream(entries)
              .mapToObj(density -> after(new Head(0, density)))
              .sorted((a, b) -> Double.compare(a.key(), b.key()))
              .toArray(Head[]::new);
      this.lesserChild = new int[entries.length];
      this.rememberedParents = rememberedParents;
    }

    void next() {
      Head sinking = after(heads[0]);
      int slot = 0;
      while (2 * slot + 1 < heads.length) {
        int child = lesserChildOf(slot);
        if (!less(heads[child], sinking)) {
          break;
        }
        heads[slot] = heads[child];
        lesserChild[slot] = UNKNOWN;
        slot = child;
      }
      heads[slot] = sinking;
    }

    private int lesserChildOf(int parent) {
      if (parent >= rememberedParents || lesserChild[parent] == UNKNOWN) {
        int left = 2 * parent + 1;
        int right = left + 1;
        lesserChild[parent] =
            right < heads.length && less(heads[right], heads[left]) ? right : left;
      }
      return lesserChild[parent];
    }

    private boolean less(Head a, Head b) {
      comparisons++;
      return a.key() < b.key();
    }

    private Head after(Head head) {
      return new Head(head.key() + random.nextExponential() / head.density(), head.density());
    }
  }
}
