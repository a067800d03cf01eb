package dev.varve.bench.meter;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures what this process, and the device beneath a store, spend over a stretch of time. */
public final class Meter {
  private static final Map<String, Counter> PROCESS_IO =
      Map.of(
          "read_bytes", Counter.PROCESS_READ_BYTES,
          "syscr", Counter.PROCESS_READ_CALLS,
          "write_bytes", Counter.PROCESS_WRITE_BYTES,
          "syscw", Counter.PROCESS_WRITE_CALLS);
  private static final String RESET_PEAK_RSS = "5";

  private final ThreadMXBean jvmThreads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private final Path process;
  private final Optional<BlockDevice> device;
  private final Map<String, Counter> threadCounters;

  /**
   * A meter of this process.
   *
   * @param threadCounters the counter for the CPU time of the threads with each prefix of a name
   */
  public Meter(Path store, Map<String, Counter> threadCounters) {
    this(Path.of("/proc/self"), store, threadCounters);
  }

  Meter(Path process, Path store, Map<String, Counter> threadCounters) {
    this.process = process;
    this.device = BlockDevice.beneath(store);
    this.threadCounters = threadCounters;
  }

  public Stretch start() {
    return new Stretch();
  }

  /**
   * A stretch of time being measured. The most expensive readings are taken first at its start and
   * last at its end, so that the others do not include their cost.
   */
  public final class Stretch {
    private final boolean knowsPeak = resetPeakRss();
    private final Counts atStart = threadCpu().and(deviceIo()).and(processIo()).and(heapAndCpu());

    /** What has been spent since the start. */
    public Counts spent() {
      return heapAndCpu().and(processIo()).and(deviceIo()).and(threadCpu()).minus(atStart);
    }

    /** The largest resident size since the start, mapped files included. */
    public @Nullable Long peakRssBytes() {
      return KernelFile.field(KernelFile.lines(process.resolve("status")), "VmHWM")
          .filter(_ -> knowsPeak)
          .map(kibibytes -> kibibytes << 10)
          .orElse(null);
    }
  }

  private Counts heapAndCpu() {
    long allocated = jvmThreads.getTotalThreadAllocatedBytes();
    Counts cpu = Libc.processCpu();
    return allocated < 0 ? cpu : cpu.with(Counter.HEAP_ALLOCATED_BYTES, (double) allocated);
  }

  private Counts processIo() {
    List<List<String>> lines = KernelFile.lines(process.resolve("io"));
    Map<Counter, Double> values = new HashMap<>();
    PROCESS_IO.forEach((name, counter) ->
        KernelFile.field(lines, name).ifPresent(n -> values.put(counter, n.doubleValue())));
    return new Counts(values);
  }

  private Counts deviceIo() {
    return device.map(BlockDevice::counts).orElse(Counts.NONE);
  }

  /** The CPU time of the counted threads, since each started. */
  public Counts threadCpu() {
    Map<Counter, Double> seconds = new HashMap<>();
    try (Stream<Path> threads = Files.list(process.resolve("task"))) {
      for (Path thread : threads.toList()) {
        // The kernel keeps 15 bytes of a name.
        String name = KernelFile.text(thread.resolve("comm"));
        threadCounters.forEach((prefix, counter) -> {
          if (name.startsWith(prefix)) {
            KernelFile.number(thread.resolve("schedstat"))
                .ifPresent(nanos -> seconds.merge(counter, nanos / 1e9, Double::sum));
          }
        });
      }
    } catch (IOException missing) {
      return Counts.NONE;
    }
    return new Counts(seconds);
  }

  private boolean resetPeakRss() {
    try {
      Files.writeString(process.resolve("clear_refs"), RESET_PEAK_RSS, StandardOpenOption.WRITE);
      return true;
    } catch (IOException refused) {
      return false;
    }
  }
}
