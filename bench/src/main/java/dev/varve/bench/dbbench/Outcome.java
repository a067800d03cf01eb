package dev.varve.bench.dbbench;

import java.util.Collection;
import java.util.function.ToLongFunction;

/** What the requests of some threads came to. A batch is one write. */
record Outcome(long reads, long found, long writes, long keysWritten, long bytes, long reruns) {
  static Outcome of(Collection<Requests> threads) {
    ToLongFunction<ToLongFunction<Requests>> sum =
        figure -> threads.stream().mapToLong(figure).sum();
    return new Outcome(
        sum.applyAsLong(it -> it.reads),
        sum.applyAsLong(it -> it.found),
        sum.applyAsLong(it -> it.writes),
        sum.applyAsLong(it -> it.keysWritten),
        sum.applyAsLong(it -> it.bytes),
        sum.applyAsLong(it -> it.reruns));
  }
}
