package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.Readahead;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link Plan}. Its inputs stay live, because only its own edit removes them. */
public final class CompactionJob implements Job {
  private final StoreState state;
  private final KeyspaceInfo keyspace;
  private final Plan plan;
  private final long outputRun;
  private final List<Readahead> buffers = new ArrayList<>();
  private @Nullable Rewrite rewrite;

  public CompactionJob(StoreState state, KeyspaceInfo keyspace, Plan plan) {
    this.state = state;
    this.keyspace = keyspace;
    this.plan = plan;
    outputRun =
        plan.outputRun() == Plan.NEW_RUN ? state.directory().newFileNumber() : plan.outputRun();
  }

  @Override
  public Optional<Edit> step() throws IOException {
    if (plan.isMove()) {
      return Optional.of(replaceInputs(plan.tables()));
    }
    long startNanos = state.clock().nanoTime();
    try {
      if (rewrite == null) {
        rewrite = start();
      }
      return rewrite.step() ? Optional.empty() : Optional.of(finish(rewrite));
    } finally {
      state.counters().compactionNanos.add(state.clock().nanoTime() - startNanos);
    }
  }

  @Override
  public void close() {
    if (rewrite != null) {
      rewrite.close();
    }
    buffers.forEach(Readahead::close);
    buffers.clear();
  }

  private Rewrite start() {
    LiveTables live = state.views().current().tables();
    List<RunCursor> sources = new ArrayList<>();
    for (Run input : plan.inputs()) {
      buffers.add(new Readahead(state.pool()));
      sources.add(new RunCursor(state.tables(), buffers.getLast()).open(live.resolve(input)));
    }
    List<Run> beneath = keyspace.tree().runsBeneath(plan.outputLevel(), outputRun);
    return new Rewrite(
        state,
        keyspace,
        sources,
        Retention.forCompaction(state.snapshots().sequences(), beneath, plan.range()));
  }

  private Edit finish(Rewrite done) throws IOException {
    List<TableInfo> inputs = plan.tables();
    long recorded = inputs.stream().mapToLong(table -> table.contents().entries()).sum();
    if (done.entriesRead() != recorded) {
      throw new CorruptionException(
          state.directory().file(StoreDirectory.Numbered.TABLE, inputs.getFirst().number()),
          0,
          "it and "
              + (inputs.size() - 1)
              + " other tables hold "
              + done.entriesRead()
              + " entries, not "
              + recorded);
    }
    List<TableInfo> outputs = done.finish();
    state.counters().compactionBytesRead.add(Run.bytesOf(inputs));
    state.counters().compactionBytesWritten.add(Run.bytesOf(outputs));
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
