package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** A kind of request that a step repeats. */
@FunctionalInterface
public interface Workload {
  /** Sets up one thread's buffers. */
  Operation bind(Client client, Dataset dataset, SplittableRandom random);

  /** The same requests, whatever choice of keys the run has. */
  default Workload choosing(KeyChoice choice) {
    return (client, dataset, random) -> bind(client, new Dataset(dataset, choice), random);
  }

  /** A share of the requests, drawn one by one, are those of another workload. */
  default Workload mixedWith(double share, Workload other) {
    return (client, dataset, random) -> {
      Operation usual = bind(client, dataset, random);
      Operation mixedIn = other.bind(client, dataset, random);
      return new Operation() {
        @Override
        public int run() {
          return random.nextDouble() < share ? mixedIn.run() : usual.run();
        }

        @Override
        public long bytesWritten() {
          return usual.bytesWritten() + mixedIn.bytesWritten();
        }
      };
    };
  }

  /** One thread's requests. They allocate nothing, and throw on a wrong answer. */
  @FunctionalInterface
  interface Operation {
    /** Makes one request, and returns how many operations it counts for: none once it is done. */
    int run();

    /** The size of the keys and values that it has put so far. */
    default long bytesWritten() {
      return 0;
    }

    /** Requests, numbered from 0, that each put so many bytes and count for so many operations. */
    static Operation writing(long bytes, int operations, LongConsumer request) {
      return new Operation() {
        private long requests;

        @Override
        public int run() {
          request.accept(requests++);
          return operations;
        }

        @Override
        public long bytesWritten() {
          return requests * bytes;
        }
      };
    }
  }
}
