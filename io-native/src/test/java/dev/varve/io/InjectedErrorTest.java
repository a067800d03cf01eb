package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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

  private String roundTrip(String access, String calls, String error) throws Exception {
    Path file = directory.toRealPath().resolve("file");
    List<String> command = new ArrayList<>(List.of("env", "LC_ALL=C", "strace", "-f"));
    command.addAll(List.of("-o", directory.resolve("trace").toString(), "-P", file.toString()));
    command.addAll(List.of("-e", "trace=" + calls, "-e", "inject=" + calls + ":error=" + error));
    command.addAll(ChildJvm.command(ChildJvm.RoundTrip.class, file, access));
    return ChildJvm.run(command);
  }
}
