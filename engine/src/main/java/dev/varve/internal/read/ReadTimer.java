package dev.varve.internal.read;

import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.stats.Histogram;
import dev.varve.internal.stats.Sampler;
import dev.varve.internal.stats.SlowCalls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Times one kind of read in one reader slot, for its histogram and for Flight Recorder. */
final class ReadTimer {
  private final Sampler sampler;
  private final String call;
  private final Path store;
  private long start;
  private @Nullable Object recorded;

  ReadTimer(ReadContext context, Histogram histogram, String call) {
    this.sampler = new Sampler(histogram, context.clock());
    this.call = call;
    this.store = context.tables().directory().path();
  }

  @SuppressWarnings("ReferenceEquality")
  void begin() {
    Object begun = SlowCalls.begin();
    if (begun != recorded) { // Storing a reference costs a GC barrier.
      recorded = begun;
    }
    start = sampler.begin();
  }

  void end(LiveKeyspace keyspace) {
    sampler.end(start);
    if (recorded != null) {
      SlowCalls.end(recorded, call, store, keyspace.name());
    }
  }
}
