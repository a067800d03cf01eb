package dev.varve.bench.report;

import com.sun.management.OperatingSystemMXBean;
import dev.varve.bench.meter.BlockDevice;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where and when a run took place.
 *
 * @param device the block device beneath the stores, or null if there is none to be found
 * @param engines what each engine's JVM said about itself: version, allocator and so on
 */
public record Environment(
    String startedAt,
    String os,
    String cpu,
    int cores,
    long memoryBytes,
    String java,
    String fileSystem,
    BlockDevice.@Nullable Facts device,
    Map<String, Map<String, String>> engines) {

  public static Environment capture(Path directory, Map<String, Map<String, String>> engines)
      throws IOException {
    OperatingSystemMXBean os = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new Environment(
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        os.getName() + " " + os.getVersion(),
        cpuModel(os.getArch()),
        os.getAvailableProcessors(),
        os.getTotalMemorySize(),
        System.getProperty("java.vendor") + " " + Runtime.version(),
        Files.getFileStore(directory).type(),
        BlockDevice.beneath(directory).map(BlockDevice::facts).orElse(null),
        engines);
  }

  private static String cpuModel(String architecture) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(architecture);
    } catch (IOException notLinux) {
      return architecture;
    }
  }
}
