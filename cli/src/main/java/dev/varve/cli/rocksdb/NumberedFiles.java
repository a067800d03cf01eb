package dev.varve.cli.rocksdb;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists the files of one kind. RocksDB numbers all of them from one counter. */
final class NumberedFiles {
  private NumberedFiles() {}

  /** By the number in the pattern's first group. A folder that is missing has none. */
  static NavigableMap<Long, Path> in(Path folder, String pattern) throws IOException {
    NavigableMap<Long, Path> found = new TreeMap<>();
    if (Files.isDirectory(folder)) {
      Matcher name = Pattern.compile(pattern).matcher("");
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
        for (Path file : files) {
          if (name.reset(String.valueOf(file.getFileName())).matches()) {
            found.put(Long.parseLong(name.group(1)), file);
          }
        }
      }
    }
    return found;
  }
}
