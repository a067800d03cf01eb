package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Reads a text file of keys, one to a line. */
public final class KeyLines {
  private KeyLines() {}

  /** Returns the first distinct keys, up to a limit. Empty lines are skipped. */
  public static Set<String> read(Path file, long limit) throws IOException {
    Set<String> keys = new HashSet<>();
    try (BufferedReader lines =
        new BufferedReader(Decoding.open(Files.newInputStream(file), UTF_8))) {
      String key;
      for (long line = 1; keys.size() < limit && (key = lines.readLine()) != null; line++) {
        if (Decoding.hasBadBytes(key)) {
          throw new BadTextException(file.toString(), line, "holds bytes that are not UTF-8 text");
        } else if (!key.isEmpty()) {
          keys.add(key);
        }
      }
    }
    return keys;
  }
}
