package dev.varve.bench.meter;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineLoadTest {
  @TempDir Path proc;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.3 |  1 |  900 | 890 |   0 |
          6.9 |  1 |  900 | 890 |   0 | the load was 6.9 on 2 cores at the start
          0.3 | 80 |  900 | 890 |   0 | tasks waited for a core 80% of the time at the start
          0.3 |  1 | 1000 | 600 |   0 | other processes took 40% of the processors
          0.3 |  1 |  800 | 800 | 200 | the hypervisor took 20% of the processors
          """)
  void onlyWorkThatIsNotTheRunsOwnMakesItBusy(
      String load, int pressure, int used, int own, int stolen, String cause) throws IOException {
    write("loadavg", load + " 1.0 1.0 1/100 99");
    write("pressure/cpu", "some avg10=" + pressure + ".00 avg60=0.00 avg300=0.00 total=1");
    writeTicks(0, 0, 0, 0);
    MachineLoad.Watch watch = new MachineLoad.Watch(proc);
    writeTicks(used, own, 1000 - used - stolen, stolen);

    assertThat(watch.soFar().busy()).isEqualTo(cause);
  }

  @Test
  void whatThePlatformLacksIsNoZero() {
    assertThat(new MachineLoad.Watch(proc).soFar()).hasAllNullFieldsOrProperties();
  }

  private void writeTicks(int used, int own, int idle, int stolen) throws IOException {
    write(
        "stat",
        "cpu  %d 0 0 %d 0 0 0 %d 0 0\ncpu0 0\ncpu1 0\nintr 5".formatted(used, idle, stolen));
    write(
        ProcessHandle.current().pid() + "/stat",
        "1 (a) b) S 1 1 1 0 -1 0 0 0 0 0 " + own + " 0 0 0 20 0");
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(proc.resolve(file).getParent());
    Files.writeString(proc.resolve(file), text + "\n");
  }
}
