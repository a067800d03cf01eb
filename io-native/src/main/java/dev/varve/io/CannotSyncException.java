package dev.varve.io;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** The directory's file system cannot sync it, as may happen on a read-only one. */
public final class CannotSyncException extends FileSystemException {
  private static final long serialVersionUID = 1;

  public CannotSyncException(Path directory) {
    super(directory.toString(), null, "Its file system is read-only, or cannot sync a directory");
  }
}
