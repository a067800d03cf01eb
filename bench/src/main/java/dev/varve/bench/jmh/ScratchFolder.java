package dev.varve.bench.jmh;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A new temporary folder. Closing deletes it. */
public final class ScratchFolder implements AutoCloseable {
  /** Names the folder to make them in, which the launcher deletes even if a fork could not. */
  public static final String PARENT_PROPERTY = "varve.jmh.folder";

  private final Path path;

  public ScratchFolder() {
    String parent = System.getProperty(PARENT_PROPERTY, System.getProperty("java.io.tmpdir"));
    try {
      path = Files.createTempDirectory(Path.of(parent), "varve-jmh-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    try {
      PathUtils.deleteDirectory(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
