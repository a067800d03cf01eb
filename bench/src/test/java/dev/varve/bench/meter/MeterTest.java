package dev.varve.bench.meter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeterTest {
  private static final Map<String, Counter> THREADS =
      Map.of("worker", Counter.COMPACTION_CPU_SECONDS, "flusher", Counter.FLUSH_CPU_SECONDS);
  private static final int FILE_BYTES = 1 << 20;

  @TempDir Path folder;

  @Test
  void whatTheSystemDoesNotTellIsMissingAndNotZero() {
    Path nowhere = folder.resolve("nowhere");
    Meter.Stretch stretch = new Meter(nowhere, nowhere, THREADS).start();

    assertThat(stretch.peakRssBytes()).isNull();
    assertThat(stretch.spent().values().keySet())
        .contains(Counter.HEAP_ALLOCATED_BYTES)
        .isSubsetOf(EnumSet.range(Counter.CPU_SECONDS, Counter.HEAP_ALLOCATED_BYTES));
  }

  @Test
  void aStretchIsTheDifferenceOfTheKernelsFigures() throws IOException {
    describeProcess(1);
    Meter.Stretch stretch = new Meter(folder, folder, THREADS).start();
    describeProcess(3);

    assertThat(stretch.spent().values())
        .containsEntry(Counter.PROCESS_READ_CALLS, 2.0)
        .containsEntry(Counter.PROCESS_WRITE_BYTES, 2000.0)
        .containsEntry(Counter.COMPACTION_CPU_SECONDS, 4.0)
        .doesNotContainKeys(Counter.FLUSH_CPU_SECONDS, Counter.PROCESS_READ_BYTES);
    assertThat(stretch.peakRssBytes()).isEqualTo(3 << 10);
  }

  @Test
  void anEvictedFileComesFromTheDeviceAgainEvenIfItIsMapped() throws IOException {
    assumeTrue(BlockDevice.beneath(folder).isPresent() && Files.exists(Path.of("/proc/self/io")));
    Path table = Files.write(folder.resolve("1.table"), new byte[FILE_BYTES]);
    try (FileChannel file = FileChannel.open(table)) {
      file.force(true);
      MappedByteBuffer mapping = file.map(FileChannel.MapMode.READ_ONLY, 0, FILE_BYTES).load();

      new StoreFolder(folder.toRealPath()).evict();
      Meter.Stretch stretch = new Meter(folder, Map.of()).start();
      mapping.load();

      // The kernel may hold on to a few pages that another CPU has just touched.
      assertThat(stretch.spent().get(Counter.PROCESS_READ_BYTES)).isGreaterThan(FILE_BYTES / 2.0);
      assertThat(stretch.spent().get(Counter.DEVICE_READ_BYTES)).isGreaterThan(FILE_BYTES / 2.0);
    }
  }

  private void describeProcess(int age) throws IOException {
    Files.writeString(folder.resolve("clear_refs"), "");
    Files.writeString(folder.resolve("status"), "Name:\tjava\nVmHWM:\t    " + age + " kB\n");
    Files.writeString(folder.resolve("io"), "syscr: " + age + "\nwrite_bytes: " + age + "000\n");
    for (String name : List.of("worker-0", "worker-1", "client")) {
      Path thread = Files.createDirectories(folder.resolve("task").resolve(name));
      Files.writeString(thread.resolve("comm"), name + "\n");
      Files.writeString(thread.resolve("schedstat"), age + "000000000 5 6\n");
    }
  }
}
