package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.options.Durability;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Deals the rows at random to sorted runs that each span all keys, and flushes them one by one. */
public record DealtRuns(DataSpec data, long seed) implements Consumer<Engine> {
  public static final int RUNS = 7;

  /** Each run has this many times the rows of the next newer. */
  public static final int FANOUT = 10;

  /** Its first level holds all the runs without merging any. */
  public static final String LAYOUT = "T12,L10";

  @Override
  public void accept(Engine engine) {
    Dataset dataset = new Dataset(data, null, seed);
    byte[] key = dataset.newKey();
    byte[] value = dataset.newValue();
    try (Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      for (int run = 0; run < RUNS; run++) {
        SplittableRandom deal = new SplittableRandom(seed);
        for (long row = 0; row < dataset.rows(); row++) {
          if (runOf(row, deal) == run) {
            dataset.writeValue(row, row, value);
            client.put(dataset.key(row, key), value);
          }
        }
        engine.flush();
      }
    }
  }

  /** The oldest is 0. Each gets a row at both ends, so that none drops out of a merge. */
  private long runOf(long row, SplittableRandom deal) {
    long fromEnd = Math.min(row, data.keys() - 1 - row);
    if (fromEnd < RUNS) {
      return fromEnd;
    }
    int run = 0;
    while (run < RUNS - 1 && deal.nextInt(FANOUT) == 0) {
      run++;
    }
    return run;
  }
}
