package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.planner.MergeCost;
import dev.varve.planner.SearchCost;
import java.util.SplittableRandom;

/** The reads whose comparisons and probes are counted after they have been timed. */
public enum CountedRead implements Workload {
  GET,
  /** A range of one row. */
  SEEK,
  /** Each row of a long range counts as an operation. */
  NEXT;

  /** So many that the seek before them hardly shows. */
  private static final int SCANNED_ROWS = 10_000;

  @Override
  public Operation bind(Client client, Dataset dataset, SplittableRandom random) {
    return switch (this) {
      case GET -> Reads.point(client, dataset, random);
      case SEEK -> Reads.ranges(Client.Direction.FORWARD, 1).bind(client, dataset, random);
      case NEXT -> {
        CheckedScan scan = new CheckedScan(client, dataset, Client.Direction.FORWARD);
        int rows = (int) Math.min(SCANNED_ROWS, dataset.rows());
        yield () -> {
          scan.read(random.nextLong(dataset.rows() - rows + 1), rows);
          return rows;
        };
      }
    };
  }

  /** What the model expects of one operation, with the heap that RocksDB has. */
  public double comparisonsIn(SearchCost tree) {
    return switch (this) {
      case GET -> tree.getComparisons();
      case SEEK -> tree.seekComparisons();
      case NEXT -> tree.nextComparisons(MergeCost.HEAP_REMEMBERING_ROOT);
    };
  }

  public double probesIn(SearchCost tree) {
    return this == GET ? tree.getProbes() : 0;
  }
}
