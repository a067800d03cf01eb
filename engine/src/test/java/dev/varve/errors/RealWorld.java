package dev.varve.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.store.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Real threads on the platform's file system, in a folder of its own. */
final class RealWorld implements World {
  /** Two lanes of compaction with two threads each, two to flush, one to sync, one to listen. */
  private static final int THREADS = 9;

  private final Path root;

  RealWorld(Path folder) {
    try {
      root = Files.createTempDirectory(folder, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Path root() {
    return root;
  }

  @Override
  public Environment environment() {
    return Environment.system();
  }

  @Override
  public void await(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as(what)
          .isLessThan(Duration.ofMinutes(1));
      LockSupport.parkNanos(1_000_000);
    }
  }

  @Override
  public void passSecond() {}

  @Override
  public Optional<World> afterCrash(boolean losesPower) {
    return Optional.empty();
  }

  @Override
  public void assertThreadsAlive() {
    assertThat(threads()).as("threads").isEqualTo(THREADS);
  }

  @Override
  public boolean isVacated() {
    return threads() == 0;
  }

  @Override
  public void close() {
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("varve-(timer|.*\\d)")) // Stand-ins come and go.
        .count();
  }
}
