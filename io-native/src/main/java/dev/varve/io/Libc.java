package dev.varve.io;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/**
 * Every downcall. Linking a signature takes milliseconds, so all system calls go through {@code
 * syscall(2)}, and each handle sits in a class of its own that links it on first use.
 *
 * <p>None is linked as critical: a critical call that blocks holds up the garbage collector.
 */
@SuppressWarnings("restricted")
final class Libc {
  private static final int SYSCALL_ARGUMENTS = 6;

  private Libc() {}

  /** Returns -1 for every failure. */
  static long syscall(long number, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) Plain.SYSCALL.invokeExact(number, a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Returns the negated {@code errno} for a failure. */
  static long syscallWithErrno(long number, long a, long b, long c, long d, long e, long f) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Capturing.STATE);
      long result = (long) Capturing.SYSCALL.invokeExact(state, number, a, b, c, d, e, f);
      return result == -1 ? -state.get(JAVA_INT, Capturing.ERRNO_OFFSET) : result;
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** The core that the calling thread is on, or -1. It needs no system call. */
  static int schedGetcpu() {
    try {
      return (int) (long) Plain.SCHED_GETCPU.invokeExact(0L, 0L, 0L, 0L, 0L, 0L, 0L);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  static String strerror(int errno) {
    try {
      MemorySegment text = (MemorySegment) Messages.STRERROR.invokeExact(errno);
      return text.reinterpret(Integer.MAX_VALUE).getString(0);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
  }

  private static FunctionDescriptor syscallType() {
    return FunctionDescriptor.of(
        JAVA_LONG,
        Collections.nCopies(1 + SYSCALL_ARGUMENTS, JAVA_LONG).toArray(new MemoryLayout[0]));
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }

  private static final class Plain {
    static final MethodHandle SYSCALL =
        link("syscall", syscallType(), Linker.Option.firstVariadicArg(1));

    /** It takes no arguments and ignores these, so the signature that is linked already serves. */
    static final MethodHandle SCHED_GETCPU =
        link("sched_getcpu", syscallType(), Linker.Option.firstVariadicArg(1));
  }

  private static final class Capturing {
    static final MemoryLayout STATE = Linker.Option.captureStateLayout();
    static final long ERRNO_OFFSET =
        STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    static final MethodHandle SYSCALL =
        link(
            "syscall",
            syscallType(),
            Linker.Option.firstVariadicArg(1),
            Linker.Option.captureCallState("errno"));
  }

  private static final class Messages {
    static final MethodHandle STRERROR = link("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT));
  }
}
