package dev.varve.internal.stats;

import java.nio.file.Path;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** A call that took longer than the threshold, in a flight recording. */
@Name("dev.varve.SlowCall")
@Label("Slow Call")
@Category("Varve")
@Threshold("10 ms")
final class SlowCallEvent extends Event {
  /** A cause that took less than this part of the call is not what made it slow. */
  private static final int LEAST_SHARE_DIVISOR = 4;

  private static @Nullable SlowCallEvent probe;

  @Label("Store")
  String store = "";

  @Label("Call")
  @Description("get, seek, step, write, sync or transact")
  String call = "";

  @Label("Keyspace")
  @Nullable String keyspace;

  @Label("Cause")
  @Description("pacing, sync, device reads, dead keys, operands, conflict, or other")
  String cause = "other";

  @Label("Time of the Cause")
  @Timespan
  long causeTime;

  @Label("Count of the Cause")
  @Description("How many waits, syncs, reads, keys, operands or conflicts")
  long causeCount;

  private transient long[] before = {};
  private transient long startNanos;

  static boolean isRecorded() {
    SlowCallEvent known = probe;
    if (known == null) {
      known = new SlowCallEvent();
      probe = known;
    }
    return known.isEnabled();
  }

  static Object start(long[] account) {
    SlowCallEvent event = new SlowCallEvent();
    event.before = account.clone();
    event.startNanos = System.nanoTime();
    event.begin();
    return event;
  }

  @SuppressWarnings("EnumOrdinal")
  static void finish(
      Object begun, long[] account, String call, Path store, @Nullable String keyspace) {
    SlowCallEvent event = (SlowCallEvent) begun;
    event.end();
    if (event.shouldCommit()) {
      long least = (System.nanoTime() - event.startNanos) / LEAST_SHARE_DIVISOR;
      for (SlowCalls.Cause cause : SlowCalls.Cause.values()) {
        int at = 2 * cause.ordinal();
        long nanos = account[at] - event.before[at];
        if (nanos > Math.max(least, event.causeTime)) {
          event.cause = cause.label;
          event.causeTime = nanos;
          event.causeCount = account[at + 1] - event.before[at + 1];
        }
      }
      event.store = store.toString();
      event.call = call;
      event.keyspace = keyspace;
      event.commit();
    }
  }
}
