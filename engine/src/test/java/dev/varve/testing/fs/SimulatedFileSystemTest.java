package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.io.FileSystem;
import dev.varve.io.FileSystem.Mode;
import dev.varve.io.Mapping;
import dev.varve.io.Memory;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulatedFileSystemTest extends SimulationFixture {
  @Test
  void theInterceptorSeesEachOperation() throws IOException {
    List<Operation> seen = new ArrayList<>();
    fs.setInterceptor(operation -> {
      seen.add(operation);
      return Outcome.PROCEED;
    });
    try (OpenFile file = fs.open(A, Mode.CREATE)) {
      write(file, 2, "xyz");
    }
    assertThat(seen)
        .containsExactly(
            new Operation(0, Kind.CREATE, A, 0, 0),
            new Operation(1, Kind.WRITE, A, 2, 3),
            new Operation(2, Kind.CLOSE, A, 0, 0));
    assertThat(seen).extracting(Operation::mutating).containsExactly(true, true, false);
  }

  @Test
  void anOperationFailsBeforeOrAfterItsEffect() throws IOException {
    OpenFile file = create(A);
    fs.setInterceptor(Interceptor.on(Kind.WRITE, Outcome.FAIL_BEFORE));
    assertThatIOException().isThrownBy(() -> write(file, 0, "before"));
    fs.setInterceptor(Interceptor.on(Kind.WRITE, Outcome.NO_SPACE));
    assertThatThrownBy(() -> write(file, 0, "no space")).isInstanceOf(NoSpaceException.class);

    fs.setInterceptor(Interceptor.from(0, Outcome.FAIL_AFTER));
    assertThatIOException().isThrownBy(() -> write(file, 0, "x"));
    assertThatIOException().isThrownBy(file::sync);
    assertThatIOException().isThrownBy(file::map);
    assertThatIOException().isThrownBy(() -> fs.open(B, Mode.CREATE));
    assertThatIOException().isThrownBy(() -> fs.tryLock(B, false));
    assertThatIOException().isThrownBy(file::close);

    assertThat(fs.disk().files()).containsExactly(A, B);
    assertThat(text(fs.afterPowerLoss(Survival.NONE), A)).isEqualTo("x");
    fs.assertClean();
  }

  @Test
  void aFullDiskGivesAShortWriteAndThenNoSpace() throws IOException {
    OpenFile file = create(A);
    fs.setCapacity(3);
    assertThat(write(file, 0, "abcde")).isEqualTo(3);
    assertThatThrownBy(() -> write(file, 3, "de")).isInstanceOf(NoSpaceException.class);
    assertThatThrownBy(() -> file.allocate(0, 4)).isInstanceOf(NoSpaceException.class);
    assertThat(write(file, 0, "xyz")).isEqualTo(3);
    fs.setCapacity(5);
    assertThat(write(file, 3, "de")).isEqualTo(2);
  }

  @Test
  void aDeletedFileHoldsItsSpaceUntilItIsClosed() throws IOException {
    put(A, "abc");
    try (OpenFile file = fs.open(A, Mode.READ)) {
      fs.delete(A);
      assertThat(file.read(0, buffer, 10)).isEqualTo(3);
      assertThat(fs.disk().usedBytes()).isEqualTo(3);
    }
    assertThat(fs.disk().usedBytes()).isZero();
  }

  @Test
  void filesAndLocksCountAgainstTheDescriptorLimit() throws IOException {
    fs.setDescriptorLimit(2);
    OpenFile file = create(A);
    Mapping mapping = file.map();
    Closeable lock = fs.tryLock(B, false);
    assertThat(List.of(fs.openDescriptors(), fs.openMappings(), fs.heldLocks())).containsOnly(1);
    assertThatIOException().isThrownBy(() -> fs.open(A, Mode.READ)).withMessageContaining("many");
    assertThatIOException().isThrownBy(() -> fs.syncDirectory(ROOT));

    file.close();
    fs.open(A, Mode.READ).close();
    lock.close();
    assertThatThrownBy(fs::assertClean).hasMessageContaining("SimulatedMapping");
    mapping.close();
    fs.assertClean();
  }

  @Test
  void sharedLocksExcludeOnlyAWriter() throws IOException {
    put(A, "");
    try (Closeable first = fs.tryLock(A, true);
        Closeable second = fs.tryLock(A, true)) {
      assertThat(second).isNotNull().isNotSameAs(first);
      assertThat(fs.tryLock(A, false)).isNull();
    }
    assertThat(fs.tryLock(A, false)).isNotNull();
    assertThat(fs.tryLock(A, true)).isNull();
  }

  @Test
  void directReadsMustBeAligned() throws IOException {
    put(A, "x".repeat(600));
    OpenFile file = fs.open(A, Mode.READ_DIRECT);
    assertThat(file.isDirect()).isTrue();
    assertThat(file.read(512, buffer, 512)).isEqualTo(88);
    assertThatThrownBy(() -> file.read(1, buffer, 512)).isInstanceOf(AssertionError.class);
    assertThatThrownBy(() -> file.read(0, buffer + 8, 512)).isInstanceOf(AssertionError.class);
    assertThatThrownBy(() -> file.read(0, buffer, 100)).isInstanceOf(AssertionError.class);
    fs.setDirectAlignment(1);
    assertThat(fs.open(A, Mode.READ_DIRECT).isDirect()).isFalse();
  }

  @Test
  void shortTransfersMoveSomethingAndStayAligned() throws IOException {
    put(A, "x".repeat(4096));
    fs.setShortTransferChance(1);
    OpenFile direct = fs.open(A, Mode.READ_DIRECT);
    OpenFile written = create(B);
    Set<Integer> reads = new HashSet<>();
    Set<Integer> writes = new HashSet<>();
    for (int i = 0; i < 100; i++) {
      reads.add(direct.read(0, buffer, 1536));
      writes.add(write(written, 0, "abc"));
    }
    assertThat(reads).containsOnly(512, 1024);
    assertThat(writes).containsOnly(1, 2);
    assertThat(text(fs, B)).isEqualTo("ab");
  }

  @Test
  void misuseIsAnErrorAndIsRemembered() throws IOException {
    put(A, "x");
    OpenFile file = fs.open(A, Mode.READ);
    assertThatThrownBy(() -> write(file, 0, "y")).isInstanceOf(AssertionError.class);
    Mapping mapping = file.map();
    file.close();
    mapping.close();
    assertThatThrownBy(file::size).isInstanceOf(AssertionError.class);
    assertThatThrownBy(() -> mapping.read(0, buffer, 1)).isInstanceOf(AssertionError.class);
    assertThatThrownBy(fs::assertClean).hasMessageContaining("Used after close");
  }

  @Test
  void aMappedReadFailsAfterTruncation() throws IOException {
    put(A, "abc");
    OpenFile file = fs.open(A, Mode.READ);
    Mapping mapping = file.map();
    assertThat(mapping.read(1, buffer, 10)).isEqualTo(2);
    assertThat(Memory.getByte(buffer)).isEqualTo((byte) 'b');
    fs.disk().truncate(A, 1);
    assertThatIOException().isThrownBy(() -> mapping.read(1, buffer, 10));
    fs.setMappingSupported(false);
    assertThat(file.map()).isNull();
  }

  @Test
  void theTraceFollowsTheSeedAndNotTheContent() throws IOException {
    assertThat(traceOfShortWrites(1, 'x'))
        .isEqualTo(traceOfShortWrites(1, 'y'))
        .isNotEqualTo(traceOfShortWrites(2, 'x'));
  }

  @Test
  void threadsWriteOneFileWithoutLosingAByte() throws Exception {
    OpenFile file = create(A);
    Memory.putByte(buffer, (byte) 'x');
    try (var threads = Executors.newFixedThreadPool(4)) {
      List<Callable<Integer>> writes =
          IntStream.range(0, 4000)
              .<Callable<Integer>>mapToObj(position -> () -> file.write(position, buffer, 1))
              .toList();
      threads.invokeAll(writes);
    }
    assertThat(text(fs, A)).isEqualTo("x".repeat(4000));
    assertThat(fs.kind(A)).isEqualTo(FileSystem.Kind.FILE);
  }

  private long traceOfShortWrites(long seed, char content) throws IOException {
    SimulatedFileSystem seeded = new SimulatedFileSystem(seed);
    seeded.setShortTransferChance(0.5);
    OpenFile file = seeded.open(A, Mode.CREATE);
    for (long position = 0; position < 1000; ) {
      position += write(file, position, String.valueOf(content).repeat(100));
    }
    return seeded.traceDigest();
  }
}
