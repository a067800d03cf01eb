package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.io.FileSystem.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(
    value = OS.LINUX,
    architectures = {"amd64", "aarch64"})
class LinuxFileSystemTest extends FileSystemContract {
  LinuxFileSystemTest() {
    super(Platform.fileSystem());
  }

  @Test
  void aDirectoryClosesWhatWasLeftOpenThroughIt() throws IOException {
    Directory first = fs.openDirectory(directory);
    OpenFile abandoned = first.open("file", Mode.CREATE);
    assertThat(first.tryLock("lock", false)).isNotNull();
    assertThat(first.tryLockItself(false)).isTrue();
    try (Directory second = fs.openDirectory(directory)) {
      assertThat(second.tryLockItself(true)).isFalse();
      first.close();
      first.close();
      assertThat(second.tryLockItself(true)).isTrue();
      assertThat(second.tryLock("lock", false)).isNotNull();
    }
    assertThatThrownBy(abandoned::size).hasMessageContaining("closed");
    abandoned.close();
  }

  @Test
  void isTheDefault() {
    assertThat(fs.name()).isEqualTo("linux");
  }

  @Test
  void directReadsNeedTheirAlignment() throws IOException {
    assumeTrue(Set.of("ext4", "xfs").contains(Files.getFileStore(directory).type()));
    randomFile("file", 16384);
    try (OpenFile file = fs.open(directory.resolve("file"), Mode.READ_DIRECT)) {
      assertThat(file.isDirect()).isTrue();
      assertThat(file.alignment()).isEqualTo(4096);
      assertThatThrownBy(() -> file.read(256, buffer, 256)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void reportsTheFallbackWhereDirectReadsAreRefused() throws IOException {
    try (OpenFile file = fs.open(Path.of("/proc/self/status"), Mode.READ_DIRECT)) {
      assertThat(file.isDirect()).isFalse();
      assertThat(file.alignment()).isOne();
      assertThat(file.read(1, buffer, 3)).isEqualTo(3);
    }
  }

  @Test
  void reportsTheFallbackOnTmpfs() throws IOException {
    Path memory = Path.of("/dev/shm");
    assumeTrue(Files.isWritable(memory) && Files.getFileStore(memory).type().equals("tmpfs"));
    Path path = Files.createTempFile(memory, "varve", null);
    try (OpenFile file = fs.open(path, Mode.READ_DIRECT)) {
      assertThat(file.isDirect()).isFalse();
    } finally {
      Files.delete(path);
    }
  }

  @Test
  void aMappingOutlivesItsFileAndEndsWithIt() throws IOException {
    byte[] content = randomFile("file", 10_001);
    Mapping mapping = map("file");
    assertThat(bytes(buffer, mapping.read(4000, buffer, BUFFER_BYTES)))
        .isEqualTo(Arrays.copyOfRange(content, 4000, content.length));
    assertThat(mapping.read(content.length + 1, buffer, 1)).isZero();
    mapping.close();
    mapping.close();
    assertThatThrownBy(() -> mapping.read(0, buffer, 1)).isInstanceOf(IOException.class);
  }

  @Test
  void mapsAnEmptyFile() throws IOException {
    randomFile("file", 0);
    try (Mapping mapping = map("file")) {
      assertThat(mapping.read(0, buffer, 1)).isZero();
    }
  }

  @Test
  void aMappedReadAfterTruncationIsAnException() throws IOException {
    randomFile("file", 200_000);
    try (Mapping mapping = map("file")) {
      assertThat(mapping.read(150_000, buffer, 100)).isEqualTo(100);
      randomFile("file", 10);
      assertThatThrownBy(() -> mapping.read(150_000, buffer, 100))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("file", "150000");
    }
  }

  @Test
  void aLockOutlivesOtherDescriptorsOfItsFile() throws Exception {
    Path path = directory.resolve("lock");
    try (Closeable lock = fs.tryLock(path, false)) {
      assertThat(lock).isNotNull();
      assertThat(Files.readAllBytes(path)).isEmpty();
      assertThat(ChildJvm.tryLock(path)).isEqualTo("refused");
    }
  }

  @Test
  void descriptorsCloseOnExec() throws IOException {
    try (Descriptor descriptor = Descriptor.open(Location.of(directory), LinuxAbi.O_RDONLY)) {
      int getDescriptorFlags = 1;
      assertThat(Syscall.FCNTL.call(descriptor.number(), getDescriptorFlags)).isOne();
    }
  }

  @Test
  void hotCallsAllocateNothingEvenWithoutEscapeAnalysis() throws Exception {
    var command =
        ChildJvm.command(
            ChildJvm.HotCalls.class,
            directory.resolve("file"),
            ChildJvm.NATIVE_ACCESS,
            "-XX:-DoEscapeAnalysis");
    assertThat(ChildJvm.run(command)).isEqualTo("0");
  }

  private Mapping map(String name) throws IOException {
    try (OpenFile file = fs.open(directory.resolve(name), Mode.READ)) {
      Mapping mapping = file.map();
      assumeTrue(mapping != null, "Mappings need Linux 5.14");
      return mapping;
    }
  }
}
