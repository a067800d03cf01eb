package dev.varve.io;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Somebody else has deleted, moved or replaced a file or directory that is in use. */
public final class DisplacedException extends FileSystemException {
  private static final long serialVersionUID = 1;

  public DisplacedException(Path path, String reason) {
    super(path.toString(), null, reason);
  }
}
