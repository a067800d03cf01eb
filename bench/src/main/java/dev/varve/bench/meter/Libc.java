package dev.varve.bench.meter;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Map;

/** The few Linux calls that measuring needs and the JDK lacks. Elsewhere they do nothing. */
public final class Libc {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
  private static final int RUSAGE_SELF = 0;
  private static final int RUSAGE_LONGS = 18;
  private static final int MADV_PAGEOUT = 21;
  private static final int PR_SET_TIMERSLACK = 29;

  private Libc() {}

  /** The process's CPU time to the microsecond. The JDK's figure moves in ticks of 10 ms. */
  static Counts processCpu() {
    if (!LINUX) {
      return ProcessHandle.current()
          .info()
          .totalCpuDuration()
          .map(time -> Counts.NONE.with(Counter.CPU_SECONDS, time.toNanos() / 1e9))
          .orElse(Counts.NONE);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment usage = arena.allocate(JAVA_LONG, RUSAGE_LONGS);
      if (call(Linked.GETRUSAGE, RUSAGE_SELF, usage.address(), 0) != 0) {
        return Counts.NONE;
      }
      long[] times = usage.toArray(JAVA_LONG);
      double user = times[0] + times[1] / 1e6;
      double system = times[2] + times[3] / 1e6;
      return new Counts(
          Map.of(
              Counter.CPU_SECONDS, user + system,
              Counter.USER_CPU_SECONDS, user,
              Counter.SYSTEM_CPU_SECONDS, system));
    }
  }

  /** Reclaims the pages of a range. It loses no data, even if the range has been mapped anew. */
  static void pageOut(long address, long bytes) {
    if (LINUX) {
      call(Linked.MADVISE, address, bytes, MADV_PAGEOUT);
    }
  }

  /** Stops the kernel from adding up to 50 µs to each of this thread's sleeps. */
  public static void sharpenTimers() {
    if (LINUX) {
      call(Linked.PRCTL, PR_SET_TIMERSLACK, 1, 0);
    }
  }

  private static int call(MethodHandle function, long first, long second, long third) {
    try {
      return (int) function.invokeExact(first, second, third);
    } catch (Throwable e) {
      throw new IllegalStateException("a call to the C library failed", e);
    }
  }

  /** Arguments travel in registers, so one signature serves all, and is linked only once. */
  private static final class Linked {
    static final MethodHandle GETRUSAGE = link("getrusage");
    static final MethodHandle MADVISE = link("madvise");
    static final MethodHandle PRCTL = link("prctl");

    private static MethodHandle link(String name) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name),
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    }
  }
}
