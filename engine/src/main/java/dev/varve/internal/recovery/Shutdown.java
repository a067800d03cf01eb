package dev.varve.internal.recovery;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.FlushJob;
import dev.varve.internal.compaction.Job;
import dev.varve.internal.io.Failures;
import dev.varve.internal.manifest.ListedFiles;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.write.WriteHead;
import java.io.IOException;
import java.util.List;

/** Brings a store to rest once its writes and background work have stopped. */
public final class Shutdown {
  /** A larger memtable is flushed, because replaying it would make the next open slow. */
  private static final long MAX_UNFLUSHED_BYTES = 1 << 20;

  private Shutdown() {}

  /**
   * Makes all writes durable, in the log or else in tables, and seals the log if it can.
   *
   * @throws StoreException if some writes may not be durable
   */
  public static void run(StoreState state, WriteHead head) {
    head.betweenWrites(() -> {}); // A write that was admitted before the close has now ended.
    if (!state.options().hasLog() && !head.isAllDurable()) {
      try {
        head.releaseFlushSpace();
        flush(state, head);
      } catch (IOException | StoreException e) {
        throw Failures.outcomeUnknown(e);
      }
    }
    long unflushedBytes = head.settledMemtables().stream().mapToLong(Memtable::usedBytes).sum();
    if (unflushedBytes > MAX_UNFLUSHED_BYTES || !trySeal(state, head)) {
      tryFlush(state, head);
      trySeal(state, head);
    }
    head.awaitDurable(head.log(), head.log().appendedSequence());
    try {
      ListedFiles.requireReopenable(state.directory(), state.views().current().catalog());
    } catch (IOException e) {
      throw Failures.outcomeUnknown(e);
    }
  }

  private static boolean trySeal(StoreState state, WriteHead head) {
    if (state.health().inOutage()) {
      return false;
    }
    try {
      state.installer().install(Edit.of(head.log().finish()));
      return true;
    } catch (IOException | StoreException e) {
      state.health().beginOutage(e);
      return false;
    }
  }

  private static void flush(StoreState state, WriteHead head) throws IOException {
    List<Memtable> memtables = head.settledMemtables();
    FlushJob job = new FlushJob(state, memtables, true);
    head.restart(Job.complete(job), memtables.getFirst().lastSequence());
    job.announce();
  }

  private static void tryFlush(StoreState state, WriteHead head) {
    try {
      flush(state, head);
    } catch (IOException | StoreException e) {
      state
          .events()
          .failed("Could not flush while closing, so the next open will replay the log", e);
    }
  }
}
