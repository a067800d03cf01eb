package dev.varve.testing.fs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.io.FileSystem.Mode;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A simulated file system, and text in place of addresses, for the tests of the simulation. */
abstract class SimulationFixture {
  static final Path ROOT = Path.of("/");
  static final Path A = ROOT.resolve("a");
  static final Path B = ROOT.resolve("b");
  static final int BUFFER_BYTES = 16384;

  final SimulatedFileSystem fs = new SimulatedFileSystem(1);
  final long buffer = Platform.allocator().allocate(BUFFER_BYTES);

  @AfterEach
  void freeBuffer() {
    Platform.allocator().free(buffer, BUFFER_BYTES);
  }

  /** Creates an empty file whose name is durable. */
  OpenFile create(Path path) throws IOException {
    OpenFile file = fs.open(path, Mode.CREATE);
    fs.syncDirectory(path.getParent());
    return file;
  }

  int write(OpenFile file, long position, String text) throws IOException {
    Memory.copy(text.getBytes(ISO_8859_1), 0, buffer, text.length());
    return file.write(position, buffer, text.length());
  }

  void put(Path path, String text) {
    fs.disk().write(path, text.getBytes(ISO_8859_1));
  }

  static String text(SimulatedFileSystem fs, Path file) {
    return new String(fs.disk().read(file), ISO_8859_1);
  }

  /** The text of every file, by name. */
  static Map<String, String> contents(SimulatedFileSystem fs) {
    Map<String, String> contents = new TreeMap<>();
    fs.disk().files().forEach(file -> contents.put(file.getFileName().toString(), text(fs, file)));
    return contents;
  }

  /** Every state that turns up in many random power losses. */
  Set<Map<String, String>> crashStates() {
    return Stream.generate(() -> contents(fs.afterPowerLoss(Survival.RANDOM)))
        .limit(500)
        .collect(Collectors.toSet());
  }
}
