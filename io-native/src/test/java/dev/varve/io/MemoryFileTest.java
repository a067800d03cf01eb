package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryFileTest {
  private static final int BYTES = 40_000;

  @Test
  void itHoldsWhatARealFileDoes(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    long buffer = Platform.allocator().allocate(BYTES);
    try (OpenFile real =
            Platform.fileSystem().open(folder.resolve("real"), FileSystem.Mode.CREATE);
        OpenFile memory = new MemoryFile()) {
      for (int step = 0; step < 1000; step++) {
        int position = random.nextBoolean() ? random.nextInt(BYTES) : 8192 * random.nextInt(5);
        byte[] bytes = new byte[random.nextInt(1, BYTES / 2)];
        random.nextBytes(bytes);
        int choice = random.nextInt(4);
        int from = random.nextInt(BYTES);
        List<byte[]> read = new ArrayList<>();
        for (OpenFile file : List.of(real, memory)) {
          Memory.copy(bytes, 0, buffer, bytes.length);
          switch (choice) {
            case 0 -> file.truncate(position);
            case 1 -> file.allocate(position, bytes.length);
            default -> file.write(position, buffer, bytes.length);
          }
          read.add(FileSystemContract.bytes(buffer, file.read(from, buffer, BYTES)));
        }
        assertThat(memory.size()).isEqualTo(real.size());
        assertThat(read.getLast()).isEqualTo(read.getFirst());
      }
    } finally {
      Platform.allocator().free(buffer, BYTES);
    }
  }
}
