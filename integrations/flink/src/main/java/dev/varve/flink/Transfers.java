package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.util.function.FunctionWithException;

/** Moves files to and from checkpoint storage, a few at a time. Its threads end with each call. */
final class Transfers {
  /**
   * An object store gives one stream far less than the network has. RocksDB's default is the same.
   */
  private static final int THREADS = 4;

  private static final int BUFFER_BYTES = 256 << 10;

  private final CloseableRegistry cancellation;

  /** Closing the registry ends every transfer. */
  Transfers(CloseableRegistry cancellation) {
    this.cancellation = cancellation;
  }

  /** Adds each file that arrives to {@code arrived}, also if another fails. */
  List<HandleAndLocalPath> upload(
      List<Path> files,
      CheckpointStreamFactory streams,
      CheckpointedStateScope scope,
      Queue<StateObject> arrived)
      throws Exception {
    return each(
        files,
        file -> {
          try (InputStream in = Files.newInputStream(file);
              CheckpointStateOutputStream out = streams.createCheckpointStateOutputStream(scope);
              Closeable _ = cancellation.registerCloseableTemporarily(out)) {
            copy(in, out);
            StreamStateHandle handle = requireNonNull(out.closeAndGetHandle());
            arrived.add(handle);
            return HandleAndLocalPath.of(handle, file.getFileName().toString());
          }
        });
  }

  void download(List<HandleAndLocalPath> files, Path directory) throws Exception {
    Files.createDirectories(directory);
    var _ =
        each(
            files,
            file -> {
              Path target = directory.resolve(file.getLocalPath());
              if (!directory.equals(target.normalize().getParent())) {
                throw new IOException("No store has a file named " + file.getLocalPath());
              }
              try (InputStream in = file.getHandle().openInputStream();
                  Closeable _ = cancellation.registerCloseableTemporarily(in);
                  OutputStream out = Files.newOutputStream(target)) {
                copy(in, out);
              }
              return target;
            });
  }

  private void copy(InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count; (count = in.read(buffer)) >= 0; ) {
      if (cancellation.isClosed()) {
        throw new IOException("The transfer was cancelled");
      }
      out.write(buffer, 0, count);
    }
  }

  private static <T, R> List<R> each(
      List<T> items, FunctionWithException<T, R, IOException> transfer) throws Exception {
    ThreadFactory threads = Thread.ofPlatform().daemon().name("varve-transfer-", 0).factory();
    try (ExecutorService pool = Executors.newFixedThreadPool(THREADS, threads)) {
      List<Future<R>> futures =
          items.stream().map(it -> pool.submit(() -> transfer.apply(it))).toList();
      try {
        List<R> results = new ArrayList<>();
        for (Future<R> future : futures) {
          results.add(future.get());
        }
        return results;
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Exception cause ? cause : e;
      } finally {
        pool.shutdownNow();
      }
    }
  }
}
