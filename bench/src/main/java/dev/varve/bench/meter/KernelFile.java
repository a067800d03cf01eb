package dev.varve.bench.meter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads the small text files of {@code /proc} and {@code /sys}, any of which may be missing. */
final class KernelFile {
  private static final Pattern BLANKS = Pattern.compile("\\s+");

  private KernelFile() {}

  /** The words of each line, or no lines if the file cannot be read. */
  static List<List<String>> lines(Path file) {
    return text(file).lines().map(line -> BLANKS.splitAsStream(line.strip()).toList()).toList();
  }

  /** The number after a name at the start of a line, as in {@code syscr: 12}. */
  static Optional<Long> field(List<List<String>> lines, String name) {
    return lines.stream()
        .filter(words -> words.size() > 1 && words.getFirst().equals(name + ":"))
        .map(words -> Long.valueOf(words.get(1)))
        .findFirst();
  }

  /** The number that the file starts with. */
  static Optional<Long> number(Path file) {
    return lines(file).stream().findFirst().map(words -> Long.valueOf(words.getFirst()));
  }

  /** The content, or nothing if the file cannot be read. */
  static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException missing) {
      return "";
    }
  }
}
