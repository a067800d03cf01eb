package dev.varve.io;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** A directory's file system takes no sync, as one that is read-only may not. */
public final class CannotSyncException extends FileSystemException {
  private static final long serialVersionUID = 1;

  public CannotSyncException(Path directory) {
    super(directory.toString(), null, "Its file system is read-only, or cannot sync a directory");
  }
}
