package dev.varve.bench.run;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.varve.bench.BenchException;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Trial;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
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
  /** Leaves room for overwritten rows, and for a compaction's inputs and outputs at once. */
  private static final double DISK_BYTES_PER_DATA_BYTE = 2.5;

  private static final String PREFIX = "varve-bench-";

  /** A run holds a lock on this file in its folder, which the system lifts however it ends. */
  private static final String LOCK = "run.lock";

  private final Path parent;

  private final List<Path> createdParents = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();
  private final Thread shutdownHook = new Thread(this::remove, "bench-clean-up");
  private @Nullable Path root;
  private @Nullable FileChannel lock;
  private boolean removed;

  /** Removes what killed runs have left and checks for space, but creates nothing yet. */
  Workspace(Path parent, List<Trial> trials) throws IOException {
    this.parent = parent.toAbsolutePath();

    Path existing = this.parent;
    while (!Files.exists(existing)) {
      createdParents.add(existing);
      existing = Objects.requireNonNull(existing.getParent());
    }
    removeAbandoned(this.parent);
    checkRoom(existing, trials.stream().mapToDouble(Workspace::neededBytes).max().orElseThrow());
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  private static void removeAbandoned(Path parent) {
    File[] folders = parent.toFile().listFiles((_, name) -> name.startsWith(PREFIX));
    for (File folder : Objects.requireNonNullElse(folders, new File[0])) {
      try (FileChannel file = FileChannel.open(folder.toPath().resolve(LOCK), WRITE)) {
        if (file.size() > 0 && file.tryLock() != null) {
          PathUtils.deleteDirectory(folder.toPath());
        }
      } catch (IOException | OverlappingFileLockException notOursToRemove) {
        // It is no run's folder, or is another user's, or is in use.
      }
    }
  }

  private static double neededBytes(Trial trial) {
    double baseline = trial.hasBaseline() ? trial.configs().getFirst().data().bytes() : 0;
    return baseline + trial.configs().stream().mapToDouble(Workspace::neededBytes).sum();
  }

  private static double neededBytes(Configuration config) {
    long logs = config.settings().knobs().writeBuffers() * config.settings().writeBufferBytes();
    return config.engines().size() * (config.data().bytes() * DISK_BYTES_PER_DATA_BYTE + logs);
  }

  private static void checkRoom(Path folder, double needed) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new BenchException(folder + " is not a folder");
    }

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

  /** The run's own folder, by the name that the kernel has for it. */
  synchronized Path root() throws IOException {
    checkNotRemoved();
    if (root == null) {
      root = Files.createTempDirectory(Files.createDirectories(parent), PREFIX).toRealPath();
      lock = FileChannel.open(root.resolve(LOCK), CREATE_NEW, WRITE);
      try {
        lock.lock();
        // Other runs leave an empty file alone, since its owner may be about to lock it.
        lock.write(ByteBuffer.allocate(1));
      } catch (IOException noLocksHere) {
        // The run can do without. No other will remove its folder.
      }
    }
    return root;
  }

  synchronized Process start(ProcessBuilder builder) throws IOException {
    checkNotRemoved();
    processes.removeIf(process -> !process.isAlive());
    processes.add(builder.start());
    return processes.getLast();
  }

  private void checkNotRemoved() {
    if (removed) {
      throw new BenchException("interrupted");
    }
  }

  private synchronized void remove() {
    if (removed) {
      return;
    }
    removed = true;
    for (Process process : processes) {
      process.toHandle().destroyForcibly();
      // Wait for the exit, because until then the process can still write files.
      process.onExit().join();
    }
    try (FileChannel _ = lock) {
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
