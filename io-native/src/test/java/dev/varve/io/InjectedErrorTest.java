package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Has strace fail the system calls of a child JVM, on each file system. */
class InjectedErrorTest {
  @TempDir Path directory;

  @BeforeAll
  static void needsStrace() throws InterruptedException {
    try {
      Process strace = new ProcessBuilder("strace", "-qq", "-e", "trace=none", "true").start();
      assumeTrue(strace.waitFor() == 0, "Tracing is not allowed");
    } catch (IOException e) {
      abort("strace is not installed");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void interruptedCallsAreMadeAgain(String access) throws Exception {
    assertThat(roundTrip(access, "pread64,pwrite64,fdatasync", "EINTR:when=1..3")).endsWith(" 42");
    assertThat(directory.resolve("trace")).content().contains("INJECTED");
  }

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void aFullDiskIsNamed(String access) throws Exception {
    assertThat(roundTrip(access, "pwrite64", "ENOSPC"))
        .startsWith(NoSpaceException.class.getName() + ": " + directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void aFailedSyncIsNeverRepeated(String access) throws Exception {
    assertThat(roundTrip(access, "fdatasync", "EIO:when=1"))
        .contains(directory.toString(), "Input/output error");
  }

  /** The first call submits four of five reads. One that fails is repeated to learn its error. */
  @ParameterizedTest
  @CsvSource({
    "io_uring_setup:error=EPERM:when=1, refused",
    "io_uring_setup:error=EMFILE:when=1, io_uring: Too many open files",
    "io_uring_enter:error=EINTR:when=1..3, read 5",
    "io_uring_enter:error=EAGAIN:when=1..4, read 0",
    "io_uring_enter:error=EPERM:when=2..3, io_uring: Operation not permitted"
  })
  void aRingTellsRefusalFromPassingTrouble(String injection, String outcome) throws Exception {
    try (ReadRing ring = Platform.fileSystem().openRing()) {
      assumeTrue(ring != null, "io_uring is not available");
    }
    Path file = Files.writeString(directory.resolve("file"), "12345");
    List<String> command = strace("-e", "trace=/io_uring", "-e", "inject=" + injection);
    command.addAll(ChildJvm.command(ChildJvm.RingReads.class, file, ChildJvm.NATIVE_ACCESS));
    assertThat(ChildJvm.run(command).lines()).containsExactly(outcome, "read 5");
  }

  private List<String> strace(String... options) {
    List<String> command = new ArrayList<>(List.of("env", "LC_ALL=C", "strace", "-f"));
    command.addAll(List.of("-o", directory.resolve("trace").toString()));
    command.addAll(List.of(options));
    return command;
  }

  private String roundTrip(String access, String calls, String error) throws Exception {
    Path file = directory.toRealPath().resolve("file");
    List<String> command = strace("-P", file.toString());
    command.addAll(List.of("-e", "trace=" + calls, "-e", "inject=" + calls + ":error=" + error));
    command.addAll(ChildJvm.command(ChildJvm.RoundTrip.class, file, access));
    return ChildJvm.run(command);
  }
}
