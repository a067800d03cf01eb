package dev.varve.planner;

import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Key comparisons and filter probes in a tree of a given shape, where every search is binary and
 * every run spans all keys. Fixed-width heads make Varve's comparisons cheaper, but no fewer.
 *
 * @param runs the sorted runs from the newest
 */
public record SearchCost(double memtableEntries, List<Run> runs) {
  /** The assumed bound on what a probe of one cache line costs, in comparisons. */
  public static final int COMPARISONS_PER_PROBE = 5;

  /**
   * One sorted run, or several alike.
   *
   * @param count how many such runs there are, on average over time
   * @param falsePositiveRate the share of absent keys that its filter lets through
   */
  public record Run(
      double count, double entries, double files, boolean filtered, double falsePositiveRate) {
    /** A run whose filter never errs. */
    public static Run withFilter(double entries, double files) {
      return new Run(1, entries, files, true, 0);
    }

    public static Run withoutFilter(double entries, double files) {
      return new Run(1, entries, files, false, 1);
    }

    private double comparisonsToMiss() {
      return search(files) + falsePositiveRate * (search(entries) - search(files));
    }
  }

  public SearchCost {
    runs = List.copyOf(runs);
  }

  /** What a get or a seek compares in a B-tree of so many rows. */
  public static double bTreeComparisons(double rows) {
    return search(rows);
  }

  /** For a key in the oldest run, as most are. */
  public double getComparisons() {
    double comparisons = search(memtableEntries);
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      comparisons +=
          i == runs.size() - 1 ? search(run.entries()) : run.count() * run.comparisonsToMiss();
    }
    return comparisons;
  }

  /** For a key in the oldest run. A filter on the memtable is not counted. */
  public double getProbes() {
    return runs.stream().filter(Run::filtered).mapToDouble(Run::count).sum();
  }

  /** An upper bound on a get's CPU, with its probes priced in comparisons. */
  public double getCostInComparisons() {
    return getComparisons() + COMPARISONS_PER_PROBE * getProbes();
  }

  /** Filters do not help a seek, which searches every run and makes no probe. */
  public double seekComparisons() {
    return search(memtableEntries)
        + runs.stream().mapToDouble(run -> run.count() * search(run.entries())).sum();
  }

  /** Comparisons for each row after a seek. */
  public double nextComparisons(MergeCost merge) {
    DoubleStream entries =
        runs.stream()
            .flatMapToDouble(
                run -> DoubleStream.generate(run::entries).limit(Math.round(run.count())));
    return merge.comparisonsPerRow(
        DoubleStream.concat(DoubleStream.of(memtableEntries), entries).toArray());
  }

  private static double search(double entries) {
    return entries <= 1 ? 0 : Math.log(entries) / Math.log(2);
  }
}
