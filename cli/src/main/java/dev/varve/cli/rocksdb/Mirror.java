package dev.varve.cli.rocksdb;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A temporary folder that RocksDB opens in the source's stead. Even a read-only open deletes files
 * in the folders that it is given, and transactions are recovered only by an open that writes.
 */
final class Mirror implements Closeable {
  private final Path source;
  private final Path folder;
  private final Map<String, Path> originals = new HashMap<>();

  Mirror(Path source) throws IOException {
    this.source = source;
    folder = Files.createTempDirectory("varve-import-");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "mirror-clean-up"));
  }

  String path() {
    return folder.toString();
  }

  /** For files that RocksDB may delete, but will not write to. */
  void link(Collection<Path> files) throws IOException {
    for (Path file : files) {
      Files.createSymbolicLink(placeOf(file), file.toAbsolutePath());
    }
  }

  void copy(Collection<Path> files) throws IOException {
    for (Path file : files) {
      Files.copy(file, placeOf(file));
    }
  }

  /** Makes a message of RocksDB's name the user's files. */
  String translate(String message) {
    return Pattern.compile(Pattern.quote(path()) + "/*([\\w-]+(?:\\.\\w+)?)?")
        .matcher(message)
        .replaceAll(file -> {
          String name = file.group(1) == null ? "" : file.group(1);
          return Matcher.quoteReplacement(
              originals.getOrDefault(name, source.resolve(name)).toString());
        });
  }

  /** Removes the links themselves, and follows none. */
  @Override
  public void close() {
    File[] files = folder.toFile().listFiles();
    for (File file : files == null ? new File[0] : files) {
      var _ = file.delete();
    }
    var _ = folder.toFile().delete();
  }

  private Path placeOf(Path file) {
    String name = String.valueOf(file.getFileName());
    originals.put(name, file);
    return folder.resolve(name);
  }
}
