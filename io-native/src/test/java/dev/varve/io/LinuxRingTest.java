package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.io.FileSystem.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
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
      addAll(requests);
      ring.finish();
      assertThat(requests).map(ReadRequest::bytesRead).containsExactly(0, 10, 0, BLOCK_BYTES);
    }
  }

  /** As when a virtual thread moves, and its former carrier ends. */
  @Test
  void aRoundOutlivesTheThreadThatBeganIt() throws Exception {
    try (OpenFile file = fs.open(path, Mode.READ_DIRECT)) {
      List<ReadRequest> requests = randomRequests(file, ReadRing.DEPTH);
      FutureTask<Void> adding = new FutureTask<>(() -> addAll(requests));
      Thread.ofPlatform().start(adding).join();
      adding.get();
      assertThatIllegalStateException().isThrownBy(() -> ring.add(request(file, 0, 0)));

      ring.finish();

      requests.stream().filter(request -> request.bytesRead() > 0).forEach(this::checkContent);
      checkRandomReads(file, ReadRing.DEPTH);
    }
  }

  @Test
  void closingWaitsForTheReadsThatHaveStarted() throws IOException {
    try (OpenFile file = fs.open(path, Mode.READ_DIRECT)) {
      List<ReadRequest> requests = randomRequests(file, ReadRing.DEPTH);
      addAll(requests);
      ring.close();
      checkContent(requests.getLast());
    }
  }

  @Test
  void closingUnmapsItAndEndsItsUse() throws IOException {
    Path mappings = Path.of("/proc/self/maps");
    assertThat(Files.readString(mappings)).contains("[io_uring]");
    ring.close();
    assertThat(Files.readString(mappings)).doesNotContain("[io_uring]");
    assertThatThrownBy(ring::finish).isInstanceOf(IOException.class);
  }

  private void checkRandomReads(OpenFile file, int count) throws IOException {
    List<ReadRequest> requests = randomRequests(file, count);
    addAll(requests);
    ring.finish();
    assertThat(requests).allMatch(request -> request.bytesRead() == BLOCK_BYTES);
    requests.forEach(this::checkContent);
  }

  private void checkContent(ReadRequest request) {
    int from = (int) request.position();
    assertThat(FileSystemContract.bytes(request.address(), BLOCK_BYTES))
        .isEqualTo(Arrays.copyOfRange(content, from, from + BLOCK_BYTES));
  }

  private Void addAll(List<ReadRequest> requests) throws IOException {
    for (ReadRequest request : requests) {
      ring.add(request);
    }
    return null;
  }

  private List<ReadRequest> randomRequests(OpenFile file, int count) {
    return IntStream.range(0, count).mapToObj(i -> request(file, random.nextInt(100), i)).toList();
  }

  private ReadRequest request(OpenFile file, long block, long place) {
    return new ReadRequest()
        .set(file, block * BLOCK_BYTES, buffer + place * BLOCK_BYTES, BLOCK_BYTES);
  }
}
