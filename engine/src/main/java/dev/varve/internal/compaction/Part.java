package dev.varve.internal.compaction;

import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.version.Edit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thread's share of a {@link Job}: a key range of a keyspace. Closing it early abandons the
 * job.
 */
public final class Part implements AutoCloseable {
  private final Job job;
  private final int index;
  private final List<CompactionReadahead> buffers = new ArrayList<>();
  private @Nullable Pass pass;
  private boolean isFinished;

  Part(Job job, int index) {
    this.job = job;
    this.index = index;
  }

  /** Does a bounded amount of work, and returns whether there is more. */
  public boolean step() throws IOException {
    if (job.isAbandoned()) {
      return false;
    }
    long startNanos = job.context.clock().nanoTime();
    Pass current = pass != null ? pass : job.start(index, buffers);
    pass = current;
    if (current == null) {
      return false;
    }
    long entries = current.entriesRead();
    long bytes = current.tableBytesWritten();
    try {
      return current.step();
    } finally {
      job.advanced(
          current.entriesRead() - entries,
          current.tableBytesWritten() - bytes,
          nanosSince(startNanos));
    }
  }

  /**
   * Call this after the last step. If no other part is left, it returns the job's edit, and the
   * caller then owns the new files.
   */
  public @Nullable Edit finish() throws IOException {
    Output.Files files = job.isAbandoned() ? null : pass == null ? Output.Files.NONE : finish(pass);
    if (files == null) {
      return null;
    }
    Edit edit = job.finishPart(index, files);
    isFinished = true;
    return edit;
  }

  @Override
  public void close() {
    if (pass != null) {
      pass.close();
    }
    buffers.forEach(CompactionReadahead::close);
    buffers.clear();
    if (!isFinished) {
      job.abandon();
    }
  }

  private Output.@Nullable Files finish(Pass current) throws IOException {
    long startNanos = job.context.clock().nanoTime();
    long bytes = current.tableBytesWritten();
    Output.Files files = current.finish();
    job.advanced(0, current.tableBytesWritten() - bytes, nanosSince(startNanos));
    return files;
  }

  private long nanosSince(long startNanos) {
    return job.context.clock().nanoTime() - startNanos;
  }
}
