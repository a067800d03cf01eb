package dev.varve.internal.table;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A table or blob file of an open store. Nothing is read from it until it is needed.
 *
 * <p>Gets and cursors need no reference to it, since it outlives the views that list it. Work that
 * lasts longer than a view calls {@link #retain}.
 *
 * <p>Each live table takes about 1 KiB of heap, besides its first and last key.
 */
public abstract sealed class LiveFile permits Table, BlobFile {
  private static final AtomicLong IDS = new AtomicLong();

  /**
   * Identifies the file's rows and values in the cache. It is above 0, and unique within the JVM.
   */
  final long id = IDS.incrementAndGet();

  final TableContext context;
  private final FrameReader frames;

  @GuardedBy("this")
  private int references = 1;

  private volatile boolean obsolete;

  /** The new file starts with one reference. */
  LiveFile(TableContext context, FrameReader frames) {
    this.context = context;
    this.frames = frames;
  }

  public abstract long number();

  public final Path path() {
    return frames.path();
  }

  /** Reads the whole file through the page cache, and throws if a checksum fails. */
  public final void checkFrames(Runnable checkWanted) {
    frames.checkAll(checkWanted);
  }

  /** For a file that may have been replaced by a sound copy. */
  public final void reopenDescriptor() {
    frames.reopen();
  }

  public final synchronized void retain() {
    references++;
  }

  /** Has the file deleted when the last reference goes. */
  public final void markObsolete() {
    obsolete = true;
  }

  /** Drops a reference. If this throws, the caller still holds the reference. */
  public final void release() {
    synchronized (this) {
      if (references > 1) {
        references--;
        return;
      }
    }
    frames.close();
    unload();
    if (obsolete) {
      context.trash().add(path(), frames.fileBytes());
    }
  }

  final FrameReader frames() {
    return frames;
  }

  /** Lets go of what was loaded from the file. */
  void unload() {}
}
