package dev.varve.bench.run;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.suite.RunOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Owns the processes and folders of a run, and removes them however the run ends. */
final class Workspace implements AutoCloseable {
  /** A store holds stale rows, and a compaction its inputs and outputs at once. */
  private static final double DISK_BYTES_PER_DATA_BYTE = 2.5;

  private static final long LOG_BYTES_PER_ENGINE = 256L << 20;

  private final Path parent;
  private final RunOptions options;
  private final List<Path> createdParents = new ArrayList<>();
  private final List<WorkerProcess> workers = new ArrayList<>();
  private final Thread shutdownHook = new Thread(this::remove, "bench-clean-up");
  private @Nullable Path root;
  private boolean removed;

  /** Checks for space, but creates nothing yet. */
  Workspace(Path parent, RunOptions options) throws IOException {
    this.parent = parent.toAbsolutePath();
    this.options = options;
    Path existing = this.parent;
    while (!Files.exists(existing)) {
      createdParents.add(existing);
      existing = Objects.requireNonNull(existing.getParent());
    }
    checkRoom(existing);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  private void checkRoom(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new BenchException(folder + " is not a folder");
    }
    double perEngine = options.dataBytes() * DISK_BYTES_PER_DATA_BYTE + LOG_BYTES_PER_ENGINE;
    double needed = perEngine * options.engines().size();
    double free = (double) Files.getFileStore(folder).getUsableSpace();
    if (free < needed) {
      throw new BenchException(
          String.format(
              Locale.ROOT,
              "not enough disk space in %s: the run needs %,.1f GiB and %,.1f GiB is free;"
                  + " lower --keys or choose another --dir",
              folder,
              needed / (1 << 30),
              free / (1 << 30)));
    }
  }

  synchronized WorkerProcess startWorker(EngineKind engine) throws IOException {
    if (removed) {
      throw new BenchException("interrupted");
    }
    if (root == null) {
      root = Files.createTempDirectory(Files.createDirectories(parent), "varve-bench-");
    }
    Path folder = Files.createDirectory(root.resolve(engine.label()));
    workers.add(new WorkerProcess(engine, options, folder));
    return workers.getLast();
  }

  private synchronized void remove() {
    if (removed) {
      return;
    }
    removed = true;
    workers.forEach(WorkerProcess::kill);
    try {
      if (root != null) {
        PathUtils.deleteDirectory(root);
      }
      for (Path folder : createdParents) {
        Files.deleteIfExists(folder);
      }
    } catch (DirectoryNotEmptyException e) {
      // Somebody else put files there, such as the results.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    remove();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      // A signal is ending the JVM. The workers that died of it are not a failure to report.
      LockSupport.parkNanos(Duration.ofMinutes(1).toNanos());
    }
  }
}
