package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import java.util.SplittableRandom;

/** A kind of request that a step repeats. */
@FunctionalInterface
public interface Workload {
  /** Sets up one thread's buffers. */
  Operation bind(Client client, Dataset dataset, SplittableRandom random);

  /** One thread's requests. They allocate nothing, and throw on a wrong answer. */
  @FunctionalInterface
  interface Operation {
    /** Makes one request, and returns how many operations it counts for: none once it is done. */
    int run();

    /** The size of the keys and values that it has put so far. */
    default long bytesWritten() {
      return 0;
    }
  }
}
