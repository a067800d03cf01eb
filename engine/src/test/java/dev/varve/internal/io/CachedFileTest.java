package dev.varve.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.memory.PagePool;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import dev.varve.options.ReadMode;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CachedFileTest {
  private static final Path PATH = Path.of("/file");

  private final SimulatedFileSystem disk = new SimulatedFileSystem(1);
  private final DescriptorCache descriptors = new DescriptorCache(64);
  @AutoClose private final PagePool pool = new PagePool(Platform.allocator(), 16 << 20);

  @AutoClose
  private final CachedFile file =
      new CachedFile(
          disk, descriptors, pool, new ParkedReads(disk), PATH, ReadMode.BUFFERED, () -> {});

  @BeforeEach
  void open() throws IOException {
    try (OpenFile created = disk.open(PATH, FileSystem.Mode.CREATE)) {
      created.truncate(100);
    }
    read();
  }

  @Test
  void aReadOfAnOpenFileNeedsNoLock() {
    synchronized (file) {
      CompletableFuture.runAsync(this::read).join();
    }
  }

  @Test
  void andKeepsItOpen() {
    List<Boolean> closed = new ArrayList<>();
    disk.setInterceptor(operation -> {
      if (operation.kind() == Operation.Kind.READ) {
        closed.add(descriptors.closeIdle());
      }
      return Interceptor.Outcome.PROCEED;
    });

    read();

    assertThat(closed).containsExactly(false);
    assertThat(descriptors.closeIdle()).isTrue();
    disk.assertClean();
  }

  private void read() {
    pool.withScratch(100, scratch -> file.read(0, 100, scratch));
  }
}
