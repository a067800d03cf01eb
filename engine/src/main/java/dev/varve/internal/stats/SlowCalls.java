package dev.varve.internal.stats;

import java.nio.file.Path;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Tells Flight Recorder of slow calls, and why they were slow. While it records, each part of the
 * engine that can take long adds its time to an account of the thread, and a call that ends looks
 * at what was added meanwhile. Otherwise each of these methods costs a load or two.
 */
@SuppressWarnings("EnumOrdinal")
public final class SlowCalls {
  /** What a call can spend its time on. */
  public enum Cause {
    PACING("pacing"),
    SYNC("sync"),
    DEVICE_READS("device reads"),
    DEAD_KEYS("dead keys"),
    OPERANDS("operands"),
    CONFLICT("conflict");

    final String label;

    Cause(String label) {
      this.label = label;
    }
  }

  private static final long OFF = Long.MIN_VALUE;
  private static final boolean HAS_RECORDER = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  /** For each cause the nanoseconds, and then the count. */
  private static final ThreadLocal<long[]> ACCOUNTS =
      ThreadLocal.withInitial(() -> new long[2 * Cause.values().length]);

  private SlowCalls() {}

  /**
   * Starts a call. The result is null unless it is being recorded, and no class of the recorder is
   * loaded until one has started.
   */
  public static @Nullable Object begin() {
    return isOn() ? SlowCallEvent.start(ACCOUNTS.get()) : null;
  }

  /** Ends a call. It does not throw, since the call has had its effect. */
  public static void end(
      @Nullable Object begun, String call, Path store, @Nullable String keyspace) {
    if (begun != null) {
      try {
        SlowCallEvent.finish(begun, ACCOUNTS.get(), call, store, keyspace);
      } catch (Throwable lost) {
        // The heap or the stack is full.
      }
    }
  }

  /** Starts a part of a call, for {@link #blame}. */
  public static long startPart() {
    return isOn() ? System.nanoTime() : OFF;
  }

  /** Ends a part, which dealt with so many reads, keys, operands or waits. */
  public static void blame(Cause cause, long start, long count) {
    if (start != OFF) {
      long[] account = ACCOUNTS.get();
      account[2 * cause.ordinal()] += System.nanoTime() - start;
      account[2 * cause.ordinal() + 1] += count;
    }
  }

  static boolean hasRecorder() {
    return HAS_RECORDER && FlightRecorder.isInitialized();
  }

  private static boolean isOn() {
    return hasRecorder() && SlowCallEvent.isRecorded();
  }
}
