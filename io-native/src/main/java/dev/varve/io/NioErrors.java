package dev.varve.io;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Makes the exceptions of {@code java.nio} name their file, and tells a full disk from the rest.
 */
final class NioErrors {
  // The JDK passes on only the system's text for these errors: Unix's, then Windows's.
  private static final List<String> NO_SPACE =
      List.of("no space left", "quota exceeded", "not enough space on the disk", "disk is full");

  private NioErrors() {}

  static IOException translate(IOException error, Path path) {
    String reason = error instanceof FileSystemException e ? e.getReason() : error.toString();
    IOException translated;
    if (reason != null && NO_SPACE.stream().anyMatch(reason.toLowerCase(Locale.ROOT)::contains)) {
      translated = new NoSpaceException(path);
    } else if (error instanceof FileSystemException) {
      return error;
    } else {
      String message = error.getMessage();
      translated =
          new FileSystemException(path.toString(), null, message != null ? message : reason);
    }
    translated.initCause(error);
    return translated;
  }

  /** For a link between a directory in memory and any other. */
  static IOException crossDevice(String link) {
    return new FileSystemException(link, null, "A link cannot lead to another file system");
  }
}
