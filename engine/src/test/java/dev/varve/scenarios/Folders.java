package dev.varve.scenarios;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** What a directory really holds, whatever its store reports. */
final class Folders {
  private Folders() {}

  static List<Path> files(Path directory, String suffix) {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A file that is deleted meanwhile counts as empty. */
  static long sizeBytes(Path directory, String suffix) {
    return files(directory, suffix).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  static long sizeBytes(Path directory) {
    return sizeBytes(directory, "");
  }

  /** The name, time of last change and checksum of every file. */
  static List<String> fingerprint(Path directory) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : files(directory, "")) {
      CRC32C checksum = new CRC32C();
      checksum.update(Files.readAllBytes(file));
      lines.add(
          file.getFileName() + " " + Files.getLastModifiedTime(file) + " " + checksum.getValue());
    }
    return lines;
  }

  /** Of an open store that is idle, this is what {@code kill -9} would leave. */
  static Path copy(Path directory, Path target) throws IOException {
    Files.createDirectory(target);
    for (Path file : files(directory, "")) {
      Files.copy(file, target.resolve(file.getFileName()));
    }
    return target;
  }
}
