package dev.varve.bench.dbbench;

import java.util.Collection;

/** What the requests of some threads came to. A batch is one write. */
record Outcome(long reads, long found, long writes, long keysWritten, long bytes, long reruns) {
  static final Outcome NONE = new Outcome(0, 0, 0, 0, 0, 0);

  static Outcome of(Collection<Requests> threads) {
    return threads.stream()
        .map(it -> new Outcome(it.reads, it.found, it.writes, it.keysWritten, it.bytes, it.reruns))
        .reduce(NONE, Outcome::plus);
  }

  Outcome plus(Outcome other) {
    return new Outcome(
        reads + other.reads,
        found + other.found,
        writes + other.writes,
        keysWritten + other.keysWritten,
        bytes + other.bytes,
        reruns + other.reruns);
  }
}
