package dev.varve.streams.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** Keeps state in memory where Linux offers that, since each of RocksDB's segments syncs often. */
final class InMemory implements TempDirFactory {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  /** RocksDB allocates its logs ahead, and a container may have only 64 MiB there. */
  private static final long ROOM_BYTES = 2L << 30;

  @Override
  public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
      throws IOException {
    return Files.isWritable(SHARED_MEMORY) && SHARED_MEMORY.toFile().getUsableSpace() > ROOM_BYTES
        ? Files.createTempDirectory(SHARED_MEMORY, "varve")
        : Files.createTempDirectory("varve");
  }
}
