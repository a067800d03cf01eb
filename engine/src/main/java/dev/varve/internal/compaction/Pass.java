package dev.varve.internal.compaction;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over some rows into new files, in steps. Closing it deletes what it has not handed over.
 */
interface Pass extends AutoCloseable {
  /**
   * A step is about half a millisecond of work, so a job can pause for a more urgent one that soon.
   */
  long MAX_STEP_BYTES = 128 << 10;

  /** Does a bounded amount of work, and returns whether there is more. */
  boolean step() throws IOException;

  long entriesRead();

  long tableBytesWritten();

  /** Hands over the files; null if they are not to be used. */
  Output.@Nullable Files finish() throws IOException;

  @Override
  void close();
}
