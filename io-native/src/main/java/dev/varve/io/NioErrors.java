package dev.varve.io;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Makes the exceptions of {@code java.nio} name their file, and tells a full disk from the rest.
 */
public final class NioErrors {
  // The JDK passes on only the system's text for these errors: Unix's, then Windows's.
  private static final List<String> NO_SPACE =
      List.of("no space left", "quota exceeded", "not enough space on the disk", "disk is full");

  /** A file system refuses a write while it still reports a little room. */
  private static final long NEARLY_FULL_BYTES = 4 << 20;

  private NioErrors() {}

  /**
   * For a call that needs space. The system's text may be in any language, so an error with no type
   * of its own also counts as a full disk if the disk is full.
   */
  public static IOException translateWrite(IOException error, Path path) {
    boolean isUntyped =
        error.getClass() == IOException.class || error.getClass() == FileSystemException.class;
    return translate(error, path, isUntyped && isOnFullDisk(path));
  }

  static IOException translate(IOException error, Path path) {
    return translate(error, path, false);
  }

  private static IOException translate(IOException error, Path path, boolean isFull) {
    String reason = error instanceof FileSystemException e ? e.getReason() : error.toString();
    IOException translated;
    if (isFull
        || (reason != null
            && NO_SPACE.stream().anyMatch(reason.toLowerCase(Locale.ROOT)::contains))) {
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

  private static boolean isOnFullDisk(Path path) {
    Path folder = Files.isDirectory(path) ? path : path.toAbsolutePath().getParent();
    // A read-only medium has no room either, and a size of 0 means that the system cannot tell.
    return folder != null
        && folder.getFileSystem().equals(FileSystems.getDefault())
        && Files.isWritable(folder)
        && folder.toFile().getTotalSpace() > 0
        && folder.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
  }

  /** For a link between a directory in memory and any other. */
  static IOException crossDevice(String link) {
    return new FileSystemException(link, null, "A link cannot lead to another file system");
  }
}
