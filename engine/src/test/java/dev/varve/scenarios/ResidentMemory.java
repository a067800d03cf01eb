package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versionOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The growth of this process's resident set. With a fixed, pre-touched heap that is its off-heap
 * memory, whoever allocated it.
 */
final class ResidentMemory {
  static final List<String> JVM_OPTIONS =
      List.of(ChildJvm.NATIVE_ACCESS, "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch");
  static final Path STATUS = Path.of("/proc/self/status");

  private final long baselineBytes;

  /** First uses a small store, so that loaded classes and compiled code are in the baseline. */
  ResidentMemory(Path scratch) throws IOException {
    Options options =
        Options.defaults().withTuning(Tuning.defaults().withWriteBufferBytes(256 << 10));
    try (Store store = Store.open(scratch, options)) {
      Keyspace rows = store.keyspace("rows");
      for (int i = 0; i < 20_000; i++) {
        rows.put(key(i % 5000), value(i % 5000, 1, 100));
        versionOf(i / 4, rows.get(key(i / 4)));
      }
      rows.compact(Range.all());
      assertThat(store.stats().memoryBytes()).isLessThan(8 * Scale.MIB);
    }
    baselineBytes = read("VmRSS:");
  }

  long growthBytes() throws IOException {
    return read("VmRSS:") - baselineBytes;
  }

  /** The kernel keeps the peak, so no spike falls between two samples. */
  long peakGrowthBytes() throws IOException {
    return read("VmHWM:") - baselineBytes;
  }

  private static long read(String field) throws IOException {
    String line =
        Files.readAllLines(STATUS).stream()
            .filter(it -> it.startsWith(field))
            .findAny()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) << 10;
  }
}
