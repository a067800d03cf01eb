package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.Readahead;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link Plan}. */
public final class CompactionJob implements Job {
  private final StoreState state;
  private final LiveKeyspace keyspace;
  private final Plan plan;
  private final RetainedTables inputs;
  private final long outputRun;
  private final List<Readahead> buffers = new ArrayList<>();
  private @Nullable Rewrite rewrite;
  private long nanos;
  private long bytesRead;
  private long bytesWritten;

  /** The job takes over {@code inputs}, which keep its tables even if the keyspace is dropped. */
  public CompactionJob(StoreState state, LiveKeyspace keyspace, Plan plan, RetainedTables inputs) {
    this.state = state;
    this.keyspace = keyspace;
    this.plan = plan;
    this.inputs = inputs;
    outputRun =
        plan.outputRun() == Plan.NEW_RUN ? state.directory().newFileNumber() : plan.outputRun();
  }

  @Override
  public Optional<Edit> step() throws IOException {
    return switch (plan.action()) {
      case MOVE -> Optional.of(replaceInputs(plan.tables()));
      case DROP -> Optional.of(replaceInputs(List.of()));
      case MERGE -> mergeStep();
    };
  }

  @Override
  public void announce() {
    String verb =
        switch (plan.action()) {
          case MOVE -> "Moved into";
          case DROP -> "Dropped from";
          case MERGE -> "Merged into";
        };
    String what = verb + " level " + plan.outputLevel() + ": " + plan.tables().size() + " tables";
    state.events().compacted(keyspace.name(), what, bytesRead, bytesWritten, nanos);
  }

  @Override
  public void close() {
    if (rewrite != null) {
      rewrite.close();
    }
    buffers.forEach(Readahead::close);
    buffers.clear();
    inputs.close();
  }

  private Optional<Edit> mergeStep() throws IOException {
    long startNanos = state.clock().nanoTime();
    try {
      if (rewrite == null) {
        rewrite = start();
      }
      return rewrite.step() ? Optional.empty() : Optional.of(finish(rewrite));
    } finally {
      long stepNanos = state.clock().nanoTime() - startNanos;
      nanos += stepNanos;
      state.counters().compactionNanos.add(stepNanos);
    }
  }

  private Rewrite start() {
    LiveTables live = inputs.live();
    List<RunCursor> sources = new ArrayList<>();
    for (Run input : plan.inputs()) {
      buffers.add(new Readahead(state.pool()));
      sources.add(new RunCursor(state.tables(), buffers.getLast()).open(live.resolve(input)));
    }
    List<RangeDelete> rangeDeletes =
        plan.tables().stream()
            .flatMap(info -> live.table(info).rangeDeletes().all().stream())
            .toList();
    List<Run> beneath =
        live.catalog().keyspace(keyspace.id()).tree().runsBeneath(plan.outputLevel(), outputRun);
    return new Rewrite(
        state,
        keyspace,
        sources,
        rangeDeletes,
        Retention.forCompaction(state.snapshots().horizon(), beneath, plan.range()));
  }

  private Edit finish(Rewrite done) throws IOException {
    List<TableInfo> tables = plan.tables();
    long recorded = tables.stream().mapToLong(table -> table.contents().entries()).sum();
    if (done.entriesRead() != recorded) {
      throw new CorruptionException(
          state.directory().file(StoreDirectory.Numbered.TABLE, tables.getFirst().number()),
          0,
          "it and "
              + (tables.size() - 1)
              + " other tables hold "
              + done.entriesRead()
              + " entries, not "
              + recorded);
    }
    List<TableInfo> outputs = done.finish();
    bytesRead = Run.bytesOf(tables);
    bytesWritten = Run.bytesOf(outputs);
    state.counters().compactionBytesRead.add(bytesRead);
    state.counters().compactionBytesWritten.add(bytesWritten);
    return replaceInputs(outputs);
  }

  private Edit replaceInputs(List<TableInfo> outputs) {
    List<Edit.Change> changes = new ArrayList<>();
    plan.tables()
        .forEach(table -> changes.add(new Edit.RemoveTable(keyspace.id(), table.number())));
    outputs.forEach(table ->
        changes.add(new Edit.AddTable(keyspace.id(), plan.outputLevel(), outputRun, table)));
    return new Edit(changes);
  }
}
