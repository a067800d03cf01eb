package dev.varve.bench.meter;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What else the machine was doing during a run. A figure that the platform lacks is null.
 *
 * @param loadAtStart the load average over the minute before it
 * @param cpuPressureAtStart the share of the ten seconds before it in which tasks waited for a core
 * @param ioPressureAtStart the same for storage
 * @param stealShare of all processor time, that which the hypervisor gave to other machines
 * @param othersShare that which went to other processes, and to the kernel's own threads
 * @param busy why the figures of the run may not be trusted, or null
 */
public record MachineLoad(
    @Nullable Double loadAtStart,
    @Nullable Double cpuPressureAtStart,
    @Nullable Double ioPressureAtStart,
    @Nullable Double stealShare,
    @Nullable Double othersShare,
    @Nullable String busy) {
  private static final double MAX_STEAL_SHARE = 0.05;

  /**
   * Above this share of the processors, other work flags the run as busy. The kernel's write-back
   * of the run's own files stays below it.
   */
  private static final double MAX_OTHERS_SHARE = 0.15;

  private static final double MAX_LOAD_PER_CORE = 2;
  private static final double MAX_PRESSURE = 0.5;

  /** Watches the machine from its creation on. */
  public static final class Watch {
    private final Path proc;
    private final Ticks start;
    private final @Nullable Double load;
    private final @Nullable Double cpuPressure;
    private final @Nullable Double ioPressure;

    /** {@code proc} is the kernel's {@code /proc}. */
    public Watch(Path proc) {
      this.proc = proc;
      start = Ticks.read(proc);
      load =
          KernelFile.lines(proc.resolve("loadavg")).stream()
              .findFirst()
              .map(words -> Double.valueOf(words.getFirst()))
              .orElse(null);
      cpuPressure = pressure("cpu");
      ioPressure = pressure("io");
    }

    public MachineLoad soFar() {
      Ticks now = Ticks.read(proc);
      double all = (double) (now.all - start.all);
      Double steal = all > 0 ? (now.steal - start.steal) / all : null;
      Double others = all > 0 ? Math.max(0, now.others - start.others) / all : null;
      List<String> causes = new ArrayList<>();
      if (load != null && load > MAX_LOAD_PER_CORE * now.cores) {
        causes.add(
            String.format(
                Locale.ROOT, "the load was %.1f on %d cores at the start", load, now.cores));
      }
      note(
          cpuPressure,
          MAX_PRESSURE,
          "tasks waited for a core %d%% of the time at the start",
          causes);
      note(
          ioPressure,
          MAX_PRESSURE,
          "tasks waited for storage %d%% of the time at the start",
          causes);
      note(steal, MAX_STEAL_SHARE, "the hypervisor took %d%% of the processors", causes);
      note(others, MAX_OTHERS_SHARE, "other processes took %d%% of the processors", causes);
      return new MachineLoad(
          load,
          cpuPressure,
          ioPressure,
          steal,
          others,
          causes.isEmpty() ? null : String.join("; ", causes));
    }

    private static void note(
        @Nullable Double share, double limit, String cause, List<String> causes) {
      if (share != null && share > limit) {
        causes.add(cause.formatted(Math.round(100 * share)));
      }
    }

    private @Nullable Double pressure(String resource) {
      return KernelFile.lines(proc.resolve("pressure").resolve(resource)).stream()
          .findFirst()
          .map(some -> Double.parseDouble(some.get(1).replace("avg10=", "")) / 100)
          .orElse(null);
    }
  }

  /** The kernel's clock ticks, over all cores. */
  private record Ticks(int cores, long all, long steal, long others) {
    static Ticks read(Path proc) {
      List<List<String>> lines =
          KernelFile.lines(proc.resolve("stat")).stream()
              .filter(words -> !words.isEmpty() && words.getFirst().startsWith("cpu"))
              .toList();
      if (lines.isEmpty()) {
        return new Ticks(1, 0, 0, 0);
      }
      // User, nice, system, idle, waiting, two kinds of interrupt, and steal.
      long[] ticks =
          lines.getFirst().stream().skip(1).limit(8).mapToLong(Long::parseLong).toArray();
      ProcessHandle self = ProcessHandle.current();
      long own =
          Stream.concat(Stream.of(self), self.descendants())
              .mapToLong(process -> usedBy(process, proc))
              .sum();
      return new Ticks(
          lines.size() - 1,
          LongStream.of(ticks).sum(),
          ticks[7],
          ticks[0] + ticks[1] + ticks[2] - own);
    }

    /**
     * The ticks used by a process and its ended children. The name in its stat file may contain any
     * character, so the fields are counted from the closing bracket.
     */
    private static long usedBy(ProcessHandle process, Path proc) {
      String stat = KernelFile.text(proc.resolve(process.pid() + "/stat"));
      return Stream.of(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" "))
          .skip(11)
          .limit(4)
          .mapToLong(Long::parseLong)
          .sum();
    }
  }
}
