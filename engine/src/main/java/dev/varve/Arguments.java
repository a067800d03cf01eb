package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.FileSystems;
import java.nio.file.Path;

/** The checks of arguments that several calls take. */
final class Arguments {
  private static final int MAX_NAME_BYTES = 1024;

  private Arguments() {}

  static void checkKeyspaceName(String name) {
    if (requireNonNull(name, "name").isEmpty()
        || !UTF_8.newEncoder().canEncode(name)
        || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "A keyspace name must be 1 to " + MAX_NAME_BYTES + " bytes of valid Unicode");
    }
  }

  /** Files are reached by system calls, which know no other provider. */
  static void checkPath(Path path, String parameter) {
    if (!requireNonNull(path, parameter).getFileSystem().equals(FileSystems.getDefault())) {
      throw new IllegalArgumentException(path.toUri() + " is not on the default file system");
    }
    if (path.toString().isEmpty()) {
      // More likely a setting that was left out than a wish for the working directory.
      throw new IllegalArgumentException("A path given as " + parameter + " is empty");
    }
  }
}
