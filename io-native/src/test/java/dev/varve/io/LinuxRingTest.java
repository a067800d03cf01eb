package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.io.FileSystem.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LinuxRingTest {
  private static final int BLOCK_BYTES = 4096;
  private static final int BUFFER_BYTES = ReadRing.DEPTH * BLOCK_BYTES;

  private final FileSystem fs = Platform.fileSystem();
  private final long buffer = Platform.allocator().allocate(BUFFER_BYTES);
  private final byte[] content = new byte[100 * BLOCK_BYTES + 10];
  private final Random random = new Random(1);
  private ReadRing ring;
  private Path path;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    random.nextBytes(content);
    path = Files.write(directory.resolve("file"), content);
    ring = fs.openRing();
    assumeTrue(ring != null, "io_uring is not available");
  }

  @AfterEach
  void close() throws IOException {
    if (ring != null) {
      ring.close();
    }
    Platform.allocator().free(buffer, BUFFER_BYTES);
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "READ_DIRECT"})
  void servesOneThreadAfterAnotherWhileItsQueuesWrap(Mode mode) throws Exception {
    try (OpenFile file = fs.open(path, mode)) {
      for (int count : new int[] {0, 1, 63, ReadRing.DEPTH, 7, ReadRing.DEPTH, 33}) {
        FutureTask<Boolean> round =
            new FutureTask<>(() -> {
              Thread.currentThread().interrupt();
              checkRandomReads(file, count);
              return Thread.interrupted();
            });
        (count % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).start(round).join();
        assertThat(round.get()).isTrue();
      }
    }
  }

  @Test
  void aReadThatFailsOrMeetsTheEndLeavesTheOthersAlone() throws IOException {
    try (OpenFile file = fs.open(path, Mode.READ);
        OpenFile directory = fs.open(path.getParent(), Mode.READ)) {
      List<ReadRequest> requests =
          List.of(
              request(directory, 0, 0), request(file, 100, 1),
              request(file, 101, 2), request(file, 5, 3));
      ring.readAll(requests);
      assertThat(requests).map(ReadRequest::bytesRead).containsExactly(0, 10, 0, BLOCK_BYTES);
    }
  }

  @Test
  void aCallThatThrowsLeavesNothingForTheNext() throws IOException {
    OpenFile closed = fs.open(path, Mode.READ);
    closed.close();
    try (OpenFile file = fs.open(path, Mode.READ)) {
      ReadRequest abandoned = request(file, 0, 9);
      assertThatThrownBy(() -> ring.readAll(List.of(abandoned, request(closed, 0, 1))))
          .isInstanceOf(IOException.class);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ring.readAll(Collections.nCopies(ReadRing.DEPTH + 1, abandoned)));
      Memory.putLong(abandoned.address(), 42);

      checkRandomReads(file, 2);

      assertThat(Memory.getLong(abandoned.address())).isEqualTo(42);
    }
  }

  @Test
  void closingUnmapsItAndEndsItsUse() throws IOException {
    Path mappings = Path.of("/proc/self/maps");
    assertThat(Files.readString(mappings)).contains("[io_uring]");
    ring.close();
    assertThat(Files.readString(mappings)).doesNotContain("[io_uring]");
    assertThatThrownBy(() -> ring.readAll(List.of())).isInstanceOf(IOException.class);
  }

  private void checkRandomReads(OpenFile file, int count) throws IOException {
    List<ReadRequest> requests = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      requests.add(request(file, random.nextInt(100), i));
    }
    ring.readAll(requests);
    for (ReadRequest request : requests) {
      int from = (int) request.position();
      assertThat(FileSystemContract.bytes(request.address(), request.bytesRead()))
          .isEqualTo(Arrays.copyOfRange(content, from, from + BLOCK_BYTES));
    }
  }

  private ReadRequest request(OpenFile file, long block, long place) {
    return new ReadRequest()
        .set(file, block * BLOCK_BYTES, buffer + place * BLOCK_BYTES, BLOCK_BYTES);
  }
}
