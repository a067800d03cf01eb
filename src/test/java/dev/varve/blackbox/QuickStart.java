package dev.varve.blackbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/**
 * Options for the many JVMs of these tests, which spend most of their short lives starting. They
 * run without the optimising compiler, and from an ahead-of-time cache of classes that is recorded
 * from one command. {@code DistributionIT} also starts a copy with no options at all.
 */
final class QuickStart {
  /** Most end before the optimising compiler could pay for itself. */
  private static final String COMPILER = "-XX:TieredStopAtLevel=1";

  private static final String COLLECTOR = "-XX:+UseSerialGC";

  static final List<String> OPTIONS = List.of(COMPILER, COLLECTOR, "-XX:AOTCache=" + recordCache());

  private QuickStart() {}

  /** Keeps the classes that one command loads and links. They belong to this build of the jars. */
  private static Path recordCache() {
    try {
      Path folder = Files.createTempDirectory("varve-test-");
      Path cache = folder.resolve("classes.aot");
      folder.toFile().deleteOnExit();
      cache.toFile().deleteOnExit();
      new Cli(folder, List.of(COMPILER, COLLECTOR, "-XX:AOTCacheOutput=" + cache))
          .run("put", "db", "k", "v")
          .succeeds();
      PathUtils.deleteDirectory(folder.resolve("db"));
      return cache;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("could not record the classes of a command", e);
    }
  }
}
