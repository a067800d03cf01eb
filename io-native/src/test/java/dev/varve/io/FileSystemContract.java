package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.io.FileSystem.Kind;
import dev.varve.io.FileSystem.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every {@link FileSystem} does. */
abstract class FileSystemContract {
  static final int BUFFER_BYTES = 1 << 16;

  final FileSystem fs;
  final long buffer = Platform.allocator().allocate(BUFFER_BYTES);
  @TempDir Path directory;

  FileSystemContract(FileSystem fs) {
    this.fs = fs;
  }

  @AfterEach
  void freeBuffer() {
    Platform.allocator().free(buffer, BUFFER_BYTES);
  }

  @Test
  void writesAtPositionsAndFillsGapsWithZeros() throws IOException {
    Path path = directory.resolve("file");
    Memory.copy(new byte[] {1, 2, 3}, 0, buffer, 3);
    try (OpenFile file = fs.open(path, Mode.CREATE)) {
      assertThat(file.write(4, buffer, 3)).isEqualTo(3);
      assertThat(file.write(0, buffer + 2, 1)).isEqualTo(1);
      file.sync();
      assertThat(file.size()).isEqualTo(7);
      assertThat(bytes(buffer, file.read(3, buffer, 100))).containsExactly(0, 1, 2, 3);
      assertThat(file.read(7, buffer, 100)).isZero();
    }
    assertThat(path).hasBinaryContent(new byte[] {3, 0, 0, 0, 1, 2, 3});
  }

  @Test
  void writesInPlaceOnlyToAFileThatExists() throws IOException {
    Path path = directory.resolve("file");
    assertThatThrownBy(() -> fs.open(path, Mode.WRITE)).isInstanceOf(NoSuchFileException.class);
    Files.write(path, new byte[] {1, 2, 3});
    try (OpenFile file = fs.open(path, Mode.WRITE)) {
      assertThat(file.read(0, buffer, 1)).isEqualTo(1);
      file.write(1, buffer, 1);
    }
    assertThat(path).hasBinaryContent(new byte[] {1, 1, 3});
  }

  @Test
  void anOpenDirectoryOutlivesTheLinkThatLedToIt() throws IOException {
    Path real = Files.createDirectory(directory.resolve("real"));
    Path link = Files.createSymbolicLink(directory.resolve("link"), real);
    try (Directory open = fs.openDirectory(link)) {
      Files.delete(link);
      open.open("a", Mode.CREATE).close();
      Object identity = open.identity("a");
      open.link(open, "a", "b");
      open.rename("a", "c");
      open.open("d", Mode.CREATE).close();
      open.sync();
      assertThat(open.list()).containsExactly("b", "c", "d");
      assertThat(open.identity("a")).isNull();
      assertThat(identity).isEqualTo(open.identity("c")).isNotEqualTo(open.identity("d"));
      open.delete("b");
      assertThat(open.kind("b")).isEqualTo(FileSystem.Kind.MISSING);
      assertThat(open.kind("c")).isEqualTo(FileSystem.Kind.FILE);
      assertThat(open.kind(".")).isEqualTo(FileSystem.Kind.DIRECTORY);
    }
    assertThat(fs.list(real)).containsExactly("c", "d");
  }

  @Test
  void anOpenDirectoryListsMoreNamesThanOneCallReturns() throws IOException {
    for (int i = 0; i < 500; i++) {
      Files.createFile(directory.resolve("n".repeat(200) + i));
    }
    try (Directory open = fs.openDirectory(directory)) {
      assertThat(open.list()).hasSize(500).isEqualTo(fs.list(directory));
    }
  }

  @Test
  void anOpenDirectoryDeletesNoOtherInItsPlace() throws IOException {
    Path path = Files.createDirectory(directory.resolve("first"));
    try (Directory open = fs.openDirectory(path)) {
      Path moved = Files.move(path, directory.resolve("moved"));
      Files.createDirectory(path);
      assertThatThrownBy(open::deleteItself).isInstanceOf(DisplacedException.class);
      Files.delete(path);
      Files.move(moved, path);
      open.deleteItself();
    }
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void reachesBeyondFourGibibytes() throws IOException {
    long position = 5L << 30;
    try (OpenFile file = fs.open(directory.resolve("sparse"), Mode.CREATE)) {
      Memory.putLong(buffer, 42);
      file.write(position, buffer, 8);
      file.read(position, buffer + 8, 8);
      assertThat(Memory.getLong(buffer + 8)).isEqualTo(42);
      assertThat(file.size()).isEqualTo(position + 8);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "READ_DIRECT"})
  void readsAnUnalignedTailAtItsAlignment(Mode mode) throws IOException {
    byte[] content = randomFile("file", 10_001);
    try (OpenFile file = fs.open(directory.resolve("file"), mode)) {
      for (OpenFile.Advice advice : OpenFile.Advice.values()) {
        file.advise(advice);
      }
      int alignment = file.alignment();
      assertThat(Allocator.ALIGNMENT % alignment).isZero();
      int count = file.read(alignment, buffer + alignment, 16384 + alignment);
      assertThat(bytes(buffer + alignment, count))
          .isEqualTo(Arrays.copyOfRange(content, alignment, content.length));
      assertThatThrownBy(() -> file.write(0, buffer, 4096)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void allocateOnlyGrowsAndTruncateSetsTheSize() throws IOException {
    Path path = directory.resolve("file");
    try (OpenFile file = fs.open(path, Mode.CREATE)) {
      file.allocate(9, 0);
      Memory.fill(buffer, 3, (byte) 7);
      file.write(0, buffer, 3);
      file.allocate(3, 2);
      file.allocate(0, 2);
      assertThat(path).hasBinaryContent(new byte[] {7, 7, 7, 0, 0});
      file.truncate(1);
      file.truncate(3);
      assertThat(path).hasBinaryContent(new byte[] {7, 0, 0});
    }
  }

  @Test
  void managesNames() throws IOException {
    Path child = directory.resolve("a child");
    fs.createDirectory(child);
    Files.writeString(child.resolve("b"), "new");
    Files.writeString(child.resolve("a"), "old");
    assertThat(fs.list(child)).containsExactly("a", "b");
    assertThat(fs.kind(child)).isEqualTo(Kind.DIRECTORY);
    assertThat(fs.kind(child.resolve("b"))).isEqualTo(Kind.FILE);

    fs.rename(child.resolve("b"), child.resolve("a"));
    fs.syncDirectory(child);
    assertThat(child.resolve("a")).hasContent("new");
    assertThat(fs.kind(child.resolve("b"))).isEqualTo(Kind.MISSING);

    assertThatThrownBy(() -> fs.delete(child)).isInstanceOf(DirectoryNotEmptyException.class);
    fs.delete(child.resolve("a"));
    fs.delete(child);
    assertThat(fs.list(directory)).isEmpty();
  }

  @Test
  void aLinkSharesTheContentAndOutlivesTheFirstName() throws IOException {
    Path first = Files.writeString(directory.resolve("first"), "old");
    Path link = Files.createDirectory(directory.resolve("child")).resolve("link");
    fs.link(first, link);
    Files.writeString(first, "new");
    fs.delete(first);
    assertThat(link).hasContent("new");
  }

  @Test
  void refusesToLinkADirectory() throws IOException {
    Path child = Files.createDirectory(directory.resolve("child"));
    assertThatThrownBy(() -> fs.link(child, directory.resolve("link")))
        .isInstanceOf(IOException.class);
    assertThat(fs.list(directory)).containsExactly("child");
  }

  @Test
  void syncsAFileOpenedForReading() throws IOException {
    byte[] content = randomFile("file", 100);
    try (OpenFile file = fs.open(directory.resolve("file"), Mode.READ)) {
      file.sync();
      assertThat(bytes(buffer, file.read(0, buffer, 200))).isEqualTo(content);
    }
  }

  @Test
  void namesTheMissingFile() {
    Path missing = directory.resolve("missing");
    List<ThrowingCallable> calls =
        List.of(
            () -> fs.open(missing, Mode.READ),
            () -> fs.open(missing, Mode.READ_DIRECT),
            () -> fs.open(missing.resolve("child"), Mode.CREATE),
            () -> fs.createDirectory(missing.resolve("child")),
            () -> fs.list(missing),
            () -> fs.syncDirectory(missing),
            () -> fs.rename(missing, directory.resolve("other")),
            () -> fs.link(missing, directory.resolve("other")),
            () -> fs.delete(missing),
            () -> fs.tryLock(missing, true));
    for (var call : calls) {
      assertThatThrownBy(call)
          .isInstanceOf(NoSuchFileException.class)
          .hasMessageContaining(missing.toString());
    }
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void createsNothingOverAnExistingName() throws IOException {
    Path path = Files.writeString(directory.resolve("file"), "kept");
    assertThatThrownBy(() -> fs.open(path, Mode.CREATE))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> fs.createDirectory(path))
        .isInstanceOf(FileAlreadyExistsException.class);
    Path other = Files.writeString(directory.resolve("other"), "other");
    assertThatThrownBy(() -> fs.link(other, path)).isInstanceOf(FileAlreadyExistsException.class);
    assertThat(path).hasContent("kept");
  }

  @Test
  void aClosedFileNeverReachesTheNextOwnerOfItsDescriptor() throws IOException {
    OpenFile first = fs.open(directory.resolve("first"), Mode.CREATE);
    first.close();
    try (OpenFile second = fs.open(directory.resolve("second"), Mode.CREATE)) {
      first.close();
      assertThatThrownBy(() -> first.write(0, buffer, 1))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("first");
      assertThat(second.size()).isZero();
    }
  }

  @Test
  void rejectsNegativeRanges() throws IOException {
    try (OpenFile file = fs.open(directory.resolve("file"), Mode.CREATE)) {
      assertThatThrownBy(() -> file.read(0, buffer, -1))
          .isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> file.write(-1, buffer, 1))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void worksWhileInterruptedAndKeepsTheFlag() throws IOException {
    Path path = directory.resolve("file");
    boolean stillInterrupted;
    Thread.currentThread().interrupt();
    try (Closeable lock = fs.tryLock(directory.resolve("lock"), false);
        OpenFile file = fs.open(path, Mode.CREATE)) {
      assertThat(lock).isNotNull();
      file.allocate(0, 100);
      file.write(0, buffer, 10);
      file.truncate(20);
      file.sync();
      fs.syncDirectory(directory);
      assertThat(file.read(0, buffer, 100)).isEqualTo(20);
    } finally {
      stillInterrupted = Thread.interrupted();
    }
    assertThat(stillInterrupted).isTrue();
  }

  @Test
  void concurrentReadersSurviveInterrupts() throws Exception {
    byte[] content = randomFile("file", BUFFER_BYTES);
    try (OpenFile file = fs.open(directory.resolve("file"), Mode.READ)) {
      List<FutureTask<Void>> readers = new ArrayList<>();
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        long address = buffer + i * 64L;
        Random random = new Random(i);
        readers.add(new FutureTask<>(() -> readAtRandom(file, address, random, content)));
        threads.add((i < 2 ? Thread.ofVirtual() : Thread.ofPlatform()).start(readers.get(i)));
      }
      while (!readers.stream().allMatch(FutureTask::isDone)) {
        threads.forEach(Thread::interrupt);
      }
      for (FutureTask<Void> reader : readers) {
        reader.get();
      }
    }
  }

  @Test
  void anExclusiveLockOutlivesRefusedAttemptsFromThisJvm() throws Exception {
    Path path = directory.resolve("lock");
    Path alias = Files.createSymbolicLink(directory.resolve("alias"), directory).resolve("lock");
    try (Closeable lock = fs.tryLock(path, false)) {
      assertThat(lock).isNotNull();
      assertThat(fs.tryLock(path, false)).isNull();
      assertThat(fs.tryLock(alias, true)).isNull();
      assertThat(ChildJvm.tryLock(path)).isEqualTo("refused");
    }
    assertThat(ChildJvm.tryLock(path)).isEqualTo("granted");
  }

  @Test
  void sharedLocksExcludeAWriterUntilTheLastIsClosed() throws IOException {
    Path path = Files.createFile(directory.resolve("lock"));
    Closeable first = fs.tryLock(path, true);
    try (Closeable second = fs.tryLock(path, true)) {
      assertThat(second).isNotNull();
      first.close();
      first.close();
      assertThat(fs.tryLock(path, false)).isNull();
    }
    try (Closeable writer = fs.tryLock(path, false)) {
      assertThat(writer).isNotNull();
    }
  }

  byte[] randomFile(String name, int size) throws IOException {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    Files.write(directory.resolve(name), content);
    return content;
  }

  static byte[] bytes(long address, int length) {
    byte[] bytes = new byte[length];
    Memory.copy(address, bytes, 0, length);
    return bytes;
  }

  private static Void readAtRandom(OpenFile file, long address, Random random, byte[] content)
      throws IOException {
    for (int i = 0; i < 2000; i++) {
      int position = random.nextInt(content.length - 64);
      assertThat(bytes(address, file.read(position, address, 64)))
          .isEqualTo(Arrays.copyOfRange(content, position, position + 64));
    }
    return null;
  }
}
