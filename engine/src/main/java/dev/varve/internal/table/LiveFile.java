package dev.varve.internal.table;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A table or blob file of an open store. Nothing is read from it until it is needed.
 *
 * <p>Gets and cursors need no reference to it, since it outlives the views that list it. Work that
 * lasts longer than a view calls {@link #retain}.
 */
public abstract sealed class LiveFile permits Table, BlobFile {
  final TableContext context;
  private final FrameReader frames;
  private final AtomicInteger references = new AtomicInteger(1);
  private volatile boolean obsolete;

  /** A file with one reference. */
  LiveFile(TableContext context, FrameReader frames) {
    this.context = context;
    this.frames = frames;
  }

  public abstract long number();

  public final Path path() {
    return frames.path();
  }

  public final void retain() {
    references.incrementAndGet();
  }

  /** Has the file deleted when the last reference goes. */
  public final void markObsolete() {
    obsolete = true;
  }

  public final void release() {
    if (references.decrementAndGet() == 0) {
      frames.close();
      unload();
      if (obsolete) {
        context.trash().add(path(), frames.fileBytes());
      }
    }
  }

  final FrameReader frames() {
    return frames;
  }

  /** Lets go of what was loaded from the file. */
  void unload() {}
}
