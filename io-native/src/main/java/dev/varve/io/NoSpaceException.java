package dev.varve.io;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** The disk or the user's quota is full. */
public final class NoSpaceException extends FileSystemException {
  private static final long serialVersionUID = 1;

  public NoSpaceException(Path file) {
    super(file.toString(), null, "No space left on device");
  }
}
