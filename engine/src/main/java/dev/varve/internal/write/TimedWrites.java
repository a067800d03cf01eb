package dev.varve.internal.write;

import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Stripes;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.stats.Histogram;
import dev.varve.internal.stats.Sampler;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.internal.table.TableContext;
import dev.varve.options.Durability;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Passes writes to the {@link CommitPipeline}, and times them for their histogram and for Flight
 * Recorder. A write that fails counts too.
 */
public final class TimedWrites {
  /** Threads share one only where there are more of them than this. */
  private static final int SAMPLERS = 16;

  private final CommitPipeline commits;
  private final Histogram histogram;
  private final Clock clock;
  private final Path store;

  /** Each is allocated by the first thread to use it, so they do not share cache lines. */
  private final @Nullable Sampler[] samplers = new Sampler[SAMPLERS];

  public TimedWrites(CommitPipeline commits, TableContext files, Clock clock) {
    this.commits = commits;
    this.histogram = files.counters().writeLatency;
    this.clock = clock;
    this.store = files.directory().path();
  }

  /** Writes one put, operand or delete. */
  public <T> void write(
      int kind, LiveKeyspace keyspace, ByteForm<T> form, T key, T value, long expiresAt) {
    Sampler sampler = sampler();
    Object recorded = SlowCalls.begin();
    long start = sampler.begin();
    try {
      commits.write(kind, keyspace.id(), form, key, value, expiresAt);
    } finally {
      sampler.end(start);
      SlowCalls.end(recorded, "write", store, keyspace.name());
    }
  }

  /** Writes a batch and returns true, unless its precondition does not hold. */
  public boolean write(WriteBatch batch, Durability durability, Precondition precondition) {
    Sampler sampler = sampler();
    Object recorded = SlowCalls.begin();
    long start = sampler.begin();
    try {
      return commits.write(batch, durability, precondition);
    } finally {
      sampler.end(start);
      SlowCalls.end(recorded, "write", store, null);
    }
  }

  private Sampler sampler() {
    int place = Stripes.own(SAMPLERS);
    Sampler sampler = samplers[place];
    if (sampler == null) {
      sampler = new Sampler(histogram, clock);
      samplers[place] = sampler;
    }
    return sampler;
  }
}
