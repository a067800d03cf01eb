package dev.varve.bench.meter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The device beneath a folder, as Linux describes it. A tmpfs or an overlay has none. */
public final class BlockDevice {
  private static final int SECTOR_BYTES = 512;

  // Columns of the device's stat file.
  private static final int READS = 0;
  private static final int SECTORS_READ = 2;
  private static final int WRITES = 4;
  private static final int SECTORS_WRITTEN = 6;

  /**
   * What the results say about a device.
   *
   * @param maxRequestBytes its {@code max_sectors_kb}: no request is larger
   */
  public record Facts(String name, @Nullable Long maxRequestBytes, @Nullable Long readAheadBytes) {}

  private final Path entry;

  private BlockDevice(Path entry) {
    this.entry = entry;
  }

  public static Optional<BlockDevice> beneath(Path folder) {
    try {
      long id = (Long) Files.getAttribute(folder, "unix:dev");
      long major = ((id >> 8) & 0xfff) | ((id >> 32) & 0xffff_f000L);
      long minor = (id & 0xff) | ((id >> 12) & 0xffff_ff00L);
      return Optional.of(
          new BlockDevice(Path.of("/sys/dev/block", major + ":" + minor).toRealPath()));
    } catch (IOException | UnsupportedOperationException none) {
      return Optional.empty();
    }
  }

  public Facts facts() {
    return new Facts(
        String.valueOf(entry.getFileName()),
        queueBytes("max_sectors_kb"),
        queueBytes("read_ahead_kb"));
  }

  Counts counts() {
    List<List<String>> lines = KernelFile.lines(entry.resolve("stat"));
    if (lines.isEmpty()) {
      return Counts.NONE;
    }
    double[] columns = lines.getFirst().stream().mapToDouble(Double::parseDouble).toArray();
    return new Counts(
        Map.of(
            Counter.DEVICE_READ_REQUESTS,
            columns[READS],
            Counter.DEVICE_READ_BYTES,
            columns[SECTORS_READ] * SECTOR_BYTES,
            Counter.DEVICE_WRITE_REQUESTS,
            columns[WRITES],
            Counter.DEVICE_WRITE_BYTES,
            columns[SECTORS_WRITTEN] * SECTOR_BYTES));
  }

  /** A partition uses the queue of its disk. */
  private @Nullable Long queueBytes(String setting) {
    return KernelFile.number(entry.resolve("queue").resolve(setting))
        .or(() -> KernelFile.number(entry.resolveSibling("queue").resolve(setting)))
        .map(kibibytes -> kibibytes << 10)
        .orElse(null);
  }
}
