package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.io.FileSystem;
import dev.varve.io.FileSystem.Mode;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without faults, the simulation must answer as the real file system does. */
class RealFileSystemAgreementTest extends SimulationFixture {
  private static final int MAX_POSITION = 2000;

  @TempDir Path directory;

  @Test
  void randomCallsGetTheSameAnswers() {
    fs.disk().createDirectories(directory);
    for (int seed = 0; seed < 1500; seed++) {
      assertThat(answer(fs, seed))
          .as("step %d", seed)
          .isEqualTo(answer(Platform.fileSystem(), seed));
    }
    assertThat(contents(fs.afterPowerLoss(Survival.ALL))).isEqualTo(contents(fs));
    fs.assertClean();
  }

  private String answer(FileSystem target, int step) {
    Random random = new Random(step * 0x9E3779B97F4A7C15L);
    Path path = directory.resolve("name" + random.nextInt(4));
    try {
      switch (random.nextInt(9)) {
        case 0 -> target.createDirectory(path);
        case 1, 2 -> target.delete(path);
        case 3 -> target.rename(path, directory.resolve("name" + random.nextInt(4)));
        case 4, 5 -> createAndEdit(target, path, random);
        case 6 -> target.link(path, directory.resolve("name" + random.nextInt(4)));
        default -> {
          return readAll(target, path);
        }
      }
      return target.list(directory) + " " + target.kind(path);
    } catch (NoSuchFileException | FileAlreadyExistsException e) {
      return e.getClass().getName();
    } catch (IOException e) {
      return "another failure";
    }
  }

  private void createAndEdit(FileSystem target, Path path, Random random) throws IOException {
    try (OpenFile file = target.open(path, Mode.CREATE)) {
      for (int i = 0; i < 8; i++) {
        int position = random.nextInt(MAX_POSITION);
        switch (random.nextInt(4)) {
          case 0 -> file.truncate(position);
          case 1 -> file.allocate(position / 2, position / 3);
          default -> write(file, position, Long.toHexString(random.nextLong()).repeat(i * 10));
        }
      }
    }
  }

  private String readAll(FileSystem target, Path path) throws IOException {
    try (OpenFile file = target.open(path, Mode.READ)) {
      byte[] bytes = new byte[file.read(0, buffer, BUFFER_BYTES)];
      Memory.copy(buffer, bytes, 0, bytes.length);
      return file.size() + " " + HexFormat.of().formatHex(bytes);
    }
  }
}
