package dev.varve.io;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Blocking IO on {@link AsynchronousFileChannel}, the JDK's only positional file API that survives
 * an interrupt. One interrupt closes a {@code FileChannel} for all threads.
 */
final class Channels {
  static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

  private Channels() {}

  static AsynchronousFileChannel open(Path path, OpenOption... options) throws IOException {
    try {
      // On Unix the executor makes an ordinary blocking call, which the caller can make itself.
      // On Windows it serves a completion port and needs threads of its own.
      return WINDOWS
          ? AsynchronousFileChannel.open(path, options)
          : AsynchronousFileChannel.open(path, Set.of(options), new CallerRuns());
    } catch (IOException e) {
      throw List.of(options).contains(StandardOpenOption.CREATE_NEW)
          ? NioErrors.translateWrite(e, path)
          : NioErrors.translate(e, path);
    }
  }

  /** Waits for a transfer through any interrupts, and keeps the interrupt flag. */
  static int await(Future<Integer> transfer) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return transfer.get();
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (ExecutionException e) {
          throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Runs each task on the calling thread, and so has nothing to shut down. */
  private static final class CallerRuns extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
