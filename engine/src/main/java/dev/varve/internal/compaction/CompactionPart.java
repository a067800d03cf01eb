package dev.varve.internal.compaction;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.state.LiveTables;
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

/** One key range of a {@link Compaction}. */
final class CompactionPart implements Job {
  private final Compaction whole;
  private final StoreState state;
  private final KeyRange range;
  private final List<Readahead> buffers = new ArrayList<>();
  private @Nullable Rewrite rewrite;
  private boolean finished;

  CompactionPart(Compaction whole, KeyRange range) {
    this.whole = whole;
    this.state = whole.state;
    this.range = range;
  }

  @Override
  public Optional<Edit> step() throws IOException {
    boolean merges = whole.plan.action() == Plan.Action.MERGE && !whole.isAbandoned();
    Optional<Edit> edit =
        (merges ? mergeStep() : Optional.of(Output.Files.NONE)).map(whole::finishPart);
    finished = edit.isPresent();
    return edit;
  }

  @Override
  public void close() {
    if (rewrite != null) {
      rewrite.close();
    }
    buffers.forEach(Readahead::close);
    buffers.clear();
    if (!finished) {
      whole.abandon();
    }
  }

  private Optional<Output.Files> mergeStep() throws IOException {
    long startNanos = state.clock().nanoTime();
    Rewrite current = rewrite != null ? rewrite : start();
    rewrite = current;
    long entries = current.entriesRead();
    long bytes = current.tableBytesWritten();
    try {
      return current.step() ? Optional.empty() : Optional.of(current.finish());
    } finally {
      whole.advanced(
          current.entriesRead() - entries,
          current.tableBytesWritten() - bytes,
          state.clock().nanoTime() - startNanos);
    }
  }

  private Rewrite start() {
    Plan plan = whole.plan;
    LiveTables live = whole.tables();
    List<RunCursor> sources = new ArrayList<>();
    List<RangeDelete> rangeDeletes = new ArrayList<>();
    for (Run input : plan.inputs()) {
      List<TableInfo> tables = input.overlapping(range);
      buffers.add(new Readahead(state.pool(), whole.terrain.tuning().compactionReadBytes()));
      sources.add(new RunCursor(state.tables(), buffers.getLast()).open(live.resolve(tables)));
      tables.forEach(table -> rangeDeletes.addAll(live.table(table).rangeDeletes().all()));
    }
    KeyRange keys = range.intersection(plan.range());
    OutputFormat format = OutputFormat.of(whole.terrain, plan.outputLevel(), keys);
    List<Run> beneath = plan.runsBeneath(whole.terrain.tree());
    return new Rewrite(
        state,
        whole.keyspace,
        sources,
        range,
        rangeDeletes,
        Retention.forCompaction(state.snapshots().horizon(), beneath, keys),
        kept -> new Output(state.tables(), whole.keyspace, format, whole.evacuating, kept));
  }
}
