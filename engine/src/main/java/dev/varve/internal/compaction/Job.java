package dev.varve.internal.compaction;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.version.Edit;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A flush or compaction, as {@link Part}s that can run on several threads. The part that ends last
 * returns the edit. If one fails, all are given up, and the job deletes what they wrote.
 */
public abstract sealed class Job implements AutoCloseable permits Flush, Compaction {
  /** How many workers have joined the job. Only workers use this, under their dispatcher's lock. */
  public int workers;

  final JobContext context;

  /** The files of the parts that have ended, by their index. */
  @GuardedBy("this")
  private final SortedMap<Integer, Output.Files> outputs = new TreeMap<>();

  @GuardedBy("this")
  private int taken;

  @GuardedBy("this")
  private boolean abandoned;

  @GuardedBy("this")
  private long entriesRead;

  @GuardedBy("this")
  private long tableBytesWritten;

  @GuardedBy("this")
  private long nanos;

  Job(JobContext context) {
    this.context = context;
  }

  /** A part that nobody has taken yet, if there is one. */
  public final synchronized @Nullable Part takePart() {
    return hasUntakenParts() ? new Part(this, taken++) : null;
  }

  public final synchronized boolean hasUntakenParts() {
    return !abandoned && taken < parts();
  }

  public final synchronized long entriesRead() {
    return entriesRead;
  }

  /** The size of the tables that it has written for those entries. */
  public final synchronized long tableBytesWritten() {
    return tableBytesWritten;
  }

  /** Does all parts on the caller's thread, and closes the job. */
  public final Edit complete() throws IOException {
    try (Job _ = this) {
      Edit edit = null;
      while (edit == null) {
        try (Part part = requireNonNull(takePart())) {
          while (part.step()) {
            // Nothing else waits for this thread.
          }
          edit = part.finish();
        }
      }
      return edit;
    }
  }

  /** Deletes what the finished parts wrote, and starts no more. */
  public final synchronized void abandon() {
    abandoned = true;
    outputs.values().forEach(files -> files.discard(context.tables().directory()));
    outputs.clear();
  }

  /** No part may be under way. */
  @Override
  public void close() {
    abandon();
  }

  /** The number of parts, which is at least one. */
  abstract int parts();

  /**
   * Starts a part, or returns null if it has no rows to process. The buffers that it adds to the
   * list are closed with the part.
   */
  abstract @Nullable Pass start(int part, List<CompactionReadahead> buffers) throws IOException;

  /** Makes the edit from the files of each part. */
  abstract Edit toEdit(List<Output.Files> files);

  final synchronized boolean isAbandoned() {
    return abandoned;
  }

  /** The time that its steps have taken. */
  final synchronized long nanos() {
    return nanos;
  }

  synchronized void advanced(long moreEntries, long moreTableBytes, long moreNanos) {
    entriesRead += moreEntries;
    tableBytesWritten += moreTableBytes;
    nanos += moreNanos;
  }

  /**
   * Takes ownership of a part's files. After the last part it returns the edit, which owns them
   * all.
   */
  final @Nullable Edit finishPart(int part, Output.Files files) {
    List<Output.Files> all;
    synchronized (this) {
      outputs.put(part, files);
      if (abandoned) {
        abandon();
      }
      if (outputs.size() < parts()) {
        return null;
      }
      all = List.copyOf(outputs.values());
    }
    Edit edit = toEdit(all); // Outside the lock, since it may have to check whole files.
    synchronized (this) {
      outputs.clear();
      return abandoned ? null : edit;
    }
  }
}
