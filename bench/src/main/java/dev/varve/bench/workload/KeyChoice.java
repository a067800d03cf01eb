package dev.varve.bench.workload;

import dev.varve.bench.Labels;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** How requests choose their rows. Popular rows are scattered, and the same in every thread. */
public enum KeyChoice {
  UNIFORM,
  /** As in YCSB: the row of rank k has a weight of 1 / k^0.99. */
  ZIPFIAN,
  /** Nine requests in ten go to one row in a hundred, and the others to any row. */
  HOT_SET;

  private static final double HOT_SHARE_OF_REQUESTS = 0.9;
  private static final int ROWS_PER_HOT_ROW = 100;

  LongSupplier chooser(long rows, Shuffle byPopularity, SplittableRandom random) {
    return switch (this) {
      case UNIFORM -> () -> random.nextLong(rows);
      case ZIPFIAN -> {
        Zipf ranks = new Zipf(rows);
        yield () -> byPopularity.at(ranks.next(random) - 1);
      }
      case HOT_SET -> {
        long hotRows = Math.ceilDiv(rows, ROWS_PER_HOT_ROW);
        yield () ->
            random.nextDouble() < HOT_SHARE_OF_REQUESTS
                ? byPopularity.at(random.nextLong(hotRows))
                : random.nextLong(rows);
      }
    };
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }

  /**
   * A Zipfian distribution by rejection sampling: it draws from the area under the curve of
   * weights, and rejects a draw that exceeds its rank's weight.
   */
  static final class Zipf {
    private static final double SKEW = 0.99;

    private final long ranks;
    private final double low = area(1.5) - 1;
    private final double high;

    Zipf(long ranks) {
      this.ranks = ranks;
      this.high = area(ranks + 0.5);
    }

    long next(SplittableRandom random) {
      while (true) {
        double drawn = random.nextDouble(low, high);
        double place = Math.pow(drawn * (1 - SKEW), 1 / (1 - SKEW));
        long rank = Math.clamp(Math.round(place), 1, ranks);
        if (drawn >= area(rank + 0.5) - Math.pow((double) rank, -SKEW)) {
          return rank;
        }
      }
    }

    private static double area(double upTo) {
      return Math.pow(upTo, 1 - SKEW) / (1 - SKEW);
    }
  }
}
