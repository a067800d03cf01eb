package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PlatformTest {
  /** The 39th field of a thread's status, counted from the third, which follows its name. */
  private static final int PROCESSOR_FIELD = 36;

  @Test
  void theCoreIsTheOneThatLinuxReports() throws IOException {
    assumeTrue(LinuxAbi.SUPPORTED);
    int agreed = 0;
    for (int i = 0; i < 100; i++) {
      String status = Files.readString(Path.of("/proc/thread-self/stat"));
      String[] fields = status.substring(status.lastIndexOf(") ") + 2).split(" ", -1);
      agreed += Platform.core() == Integer.parseInt(fields[PROCESSOR_FIELD]) ? 1 : 0;
    }
    assertThat(agreed).as("unless the thread has moved in between").isGreaterThan(50);
  }
}
