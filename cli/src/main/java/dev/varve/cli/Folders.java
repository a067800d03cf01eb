package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.cli.bulk.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks of the folders that arguments name. */
final class Folders {
  private Folders() {}

  static void requireExisting(Path folder, String what) {
    UsageException.require(
        Files.exists(folder), "no " + what + " at " + folder + ": no such folder");
    requireUsable(folder);
  }

  static void requireUsable(Path folder) {
    UsageException.require(
        !folder.toString().isEmpty(), "a folder's name is empty; write . for the current one");
    UsageException.require(
        Files.isDirectory(folder) || !Files.exists(folder), folder + " is not a folder");
  }

  /** For a copy of {@code source}, which must stay as it is. */
  static void requireNewAndOutside(Path target, Path source) throws IOException {
    requireUsable(target);
    Path existing = target.toAbsolutePath();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    UsageException.require(
        !existing.toRealPath().startsWith(source.toRealPath()), target + " is inside " + source);
    UsageException.require(
        Staging.holdsNothing(target), target + " is not empty; name a new folder");
  }
}
