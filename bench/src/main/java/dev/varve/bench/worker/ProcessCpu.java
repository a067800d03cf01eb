package dev.varve.bench.worker;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The CPU time of this process: every thread, with the collector, the compilers and the kernel. */
final class ProcessCpu {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");

  private ProcessCpu() {}

  static long nanos() {
    return LINUX
        ? LinuxClock.nanos()
        : ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** On Linux the JDK's figure moves in ticks of 10 ms, which is too coarse for a slice. */
  private static final class LinuxClock {
    private static final int CLOCK_PROCESS_CPUTIME_ID = 2;
    private static final MethodHandle CLOCK_GETTIME =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));

    static long nanos() {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment time = arena.allocate(JAVA_LONG, 2);
        if ((int) CLOCK_GETTIME.invokeExact(CLOCK_PROCESS_CPUTIME_ID, time) == 0) {
          return time.getAtIndex(JAVA_LONG, 0) * 1_000_000_000 + time.getAtIndex(JAVA_LONG, 1);
        }
      } catch (Throwable e) {
        throw new IllegalStateException("cannot call clock_gettime", e);
      }
      throw new IllegalStateException("the process has no CPU clock");
    }
  }
}
