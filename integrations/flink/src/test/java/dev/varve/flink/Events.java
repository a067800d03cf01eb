package dev.varve.flink;

import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichSourceFunction;

/** A source of numbered events, which goes on from its checkpoint. */
abstract class Events<T> extends RichSourceFunction<T> implements CheckpointedFunction {
  private static final long serialVersionUID = 1;

  private final long count;
  private transient ListState<Long> stored;
  private volatile boolean isCancelled;
  long next;

  Events(long count) {
    this.count = count;
  }

  abstract void emit(long number, SourceContext<T> context);

  /** Whether the next event may go now. */
  boolean isReady() throws Exception {
    return true;
  }

  /** Whether the job may end, after the last event. */
  boolean mayEnd() {
    return true;
  }

  @Override
  public void run(SourceContext<T> context) throws Exception {
    while (!isCancelled && (next < count || !mayEnd())) {
      if (next < count && isReady()) {
        synchronized (context.getCheckpointLock()) {
          emit(next++, context);
        }
      } else {
        Thread.sleep(2);
      }
    }
  }

  @Override
  public void cancel() {
    isCancelled = true;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("next", LongSerializer.INSTANCE));
    stored.get().forEach(it -> next = it);
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    stored.update(List.of(next));
  }
}
