package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.io.FileSystem.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class LinuxReadQueueTest {
  private static final int BLOCK = 4096;
  private static final int BYTES = ReadQueue.DEPTH * BLOCK;

  private final FileSystem fs = Platform.fileSystem();
  private final long memory = Platform.allocator().allocate(BYTES);
  private final byte[] blocks = new byte[BYTES];
  private ReadQueue queue;
  private Path path;

  @BeforeEach
  void writeFile(@TempDir Path directory) throws IOException {
    queue = fs.openQueue();
    assumeTrue(queue != null, "io_uring is not available");
    new Random(1).nextBytes(blocks);
    path = Files.write(directory.resolve("blocks"), blocks);
  }

  @AfterEach
  void free() throws IOException {
    if (queue != null) {
      queue.close();
    }
    Platform.allocator().free(memory, BYTES);
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "READ_DIRECT"})
  void takesANewReadForEachThatEnds(Mode mode) throws IOException {
    try (OpenFile file = fs.open(path, mode)) {
      List<ReadRequest> requests = addReads(file, ReadQueue.DEPTH);
      assertThatIllegalStateException().isThrownBy(() -> queue.add(requests.getFirst()));
      for (int turn = 0; turn < 1000; turn++) {
        ReadRequest ended = next();
        assertThat(ended.bytesRead()).isEqualTo(BLOCK);
        checkBlock(ended.address(), ended.position());
        queue.add(ended.set(file, (long) turn % ReadQueue.DEPTH * BLOCK, ended.address(), BLOCK));
      }
      queue.stop();
    }
  }

  @Test
  void aWakeEndsTheWaitInProgressOrTheNext() throws Exception {
    for (int turn = 0; turn < 300; turn++) {
      Thread waker = Thread.ofVirtual().start(queue::wake);
      queue.await();
      waker.join();
      assertThat(queue.poll()).isNull();
    }
  }

  @Test
  void stoppingWaitsForWhatHasStartedAndDropsTheRest() throws IOException {
    try (OpenFile file = fs.open(path, Mode.READ_DIRECT)) {
      List<ReadRequest> started = addReads(file, 100);
      queue.await();
      ReadRequest dropped = new ReadRequest().set(file, 0, memory + 100L * BLOCK, BLOCK);
      queue.add(dropped);

      queue.stop();

      assertThat(Stream.generate(queue::poll).takeWhile(Objects::nonNull)).hasSize(101);
      started.forEach(request -> checkBlock(request.address(), request.position()));
      assertThat(dropped.bytesRead()).isZero();
    }
  }

  @Test
  void aCachedReadGetsOnlyWhatThePageCacheHas() throws IOException {
    try (OpenFile file = fs.open(path, Mode.READ);
        OpenFile direct = fs.open(path, Mode.READ_DIRECT)) {
      assertThat(file.readCached(BLOCK, memory, BLOCK)).isEqualTo(BLOCK);
      checkBlock(memory, BLOCK);
      assumeTrue(direct.isDirect(), "The files are the page cache");
      assertThat(direct.readCached(BLOCK, memory, BLOCK)).isZero();
      // The call starts a read, which a fast device may finish in time now and then.
      int refused = 0;
      for (int attempt = 0; attempt < 50; attempt++) {
        file.sync();
        file.advise(OpenFile.Advice.DONT_NEED);
        refused += file.readCached(0, memory, BYTES) < BYTES ? 1 : 0;
        assertThat(file.read(0, memory, BYTES)).isEqualTo(BYTES);
      }
      assertThat(refused).isPositive();
    }
  }

  /** Those of procfs cannot tell whether a read would wait. */
  @Test
  void aFileThatRefusesCachedReadsIsReadAllTheSame() throws IOException {
    Path limits = Path.of("/proc/self/limits");
    try (OpenFile file = fs.open(limits, Mode.READ)) {
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(file.readCached(0, memory, 64)).isEqualTo(64);
        assertThat(FileSystemContract.bytes(memory, 64))
            .isEqualTo(Arrays.copyOf(Files.readAllBytes(limits), 64));
      }
    }
  }

  private List<ReadRequest> addReads(OpenFile file, int count) throws IOException {
    List<ReadRequest> requests =
        IntStream.range(0, count)
            .mapToObj(it ->
                new ReadRequest().set(file, (long) it * BLOCK, memory + (long) it * BLOCK, BLOCK))
            .toList();
    for (ReadRequest request : requests) {
      queue.add(request);
    }
    return requests;
  }

  private ReadRequest next() throws IOException {
    ReadRequest ended = queue.poll();
    for (; ended == null; ended = queue.poll()) {
      queue.await();
    }
    return ended;
  }

  private void checkBlock(long address, long position) {
    assertThat(FileSystemContract.bytes(address, BLOCK))
        .isEqualTo(Arrays.copyOfRange(blocks, (int) position, (int) position + BLOCK));
  }
}
