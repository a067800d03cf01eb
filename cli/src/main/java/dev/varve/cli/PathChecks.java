package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static java.util.Objects.requireNonNull;

import dev.varve.cli.bulk.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks of the files and folders that arguments name, so that all commands refuse them alike. */
final class PathChecks {
  private PathChecks() {}

  static void requireReadableFile(Path file) {
    require(Files.exists(file), file + ": no such file");
    require(!Files.isDirectory(file), file + " is a folder, not a file");
    require(Files.isReadable(file), file + ": permission denied");
  }

  static void requireFolder(Path folder, String what) {
    require(Files.exists(folder), "no " + what + " at " + folder + ": no such folder");
    requireRoomForFolder(folder);
  }

  /** The folder may be missing, if no file is in its way. */
  static void requireRoomForFolder(Path folder) {
    require(!folder.toString().isEmpty(), "a folder's name is empty; write . for the current one");
    Path existing = nearestExisting(folder);
    require(Files.isDirectory(existing), existing + " is not a folder");
  }

  /** For a copy of {@code source}, which must stay as it is. */
  static void requireNewAndOutside(Path target, Path source) throws IOException {
    requireOutside(target, source);
    require(Staging.holdsNothing(target), target + " is not empty; name a new folder");
  }

  static void requireOutside(Path target, Path source) throws IOException {
    requireRoomForFolder(target);
    require(
        !nearestExisting(target).toRealPath().startsWith(source.toRealPath()),
        target + " is inside " + source);
  }

  private static Path nearestExisting(Path path) {
    Path existing = path;
    while (!Files.exists(existing)) {
      Path parent = existing.getParent();
      existing = parent != null ? parent : requireNonNull(existing.toAbsolutePath().getParent());
    }
    return existing;
  }
}
