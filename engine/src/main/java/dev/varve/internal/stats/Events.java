package dev.varve.internal.stats;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedList;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the application's listener, Flight Recorder and the log what a store has done.
 *
 * <p>No report throws. The heap or the stack may be exhausted, or the JDK's logging broken, and the
 * work that is reported must go on. The report is then lost.
 */
public final class Events {

  private static final int MAX_UNDELIVERED = 4096;

  private record Event(
      String description,
      Optional<String> keyspace,
      long bytesRead,
      long bytesWritten,
      Duration duration,
      Optional<Throwable> failure)
      implements StoreEvent {
    @Override
    public String toString() {
      return description;
    }
  }

  private final Path directory;
  private final @Nullable StoreListener listener;
  private final StoreScheduler scheduler;

  /** Unlike an array, a linked list stays sound if it cannot grow. */
  @SuppressWarnings("JdkObsolete")
  @GuardedBy("undelivered")
  private final Queue<Runnable> undelivered = new LinkedList<>();

  /** While this is above 0, the queue has one report of it. */
  @GuardedBy("undelivered")
  private long missed;

  private final AtomicLong unreportedPauseNanos = new AtomicLong();

  public Events(Path directory, @Nullable StoreListener listener, StoreScheduler scheduler) {
    this.directory = directory;
    this.listener = listener;
    this.scheduler = scheduler;
  }

  public void flushed(long bytes, long nanos) {
    try {
      Event event =
          new Event(
              "Flushed " + bytes + " bytes",
              Optional.empty(),
              0,
              bytes,
              Duration.ofNanos(nanos),
              Optional.empty());
      publish("flush", event, StoreListener::onFlush);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  public void compacted(
      String keyspace, String what, long bytesRead, long bytesWritten, long nanos) {
    try {
      Event event =
          new Event(
              what + " of " + keyspace,
              Optional.of(keyspace),
              bytesRead,
              bytesWritten,
              Duration.ofNanos(nanos),
              Optional.empty());
      publish("compaction", event, StoreListener::onCompaction);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  public void stalled(long nanos) {
    try {
      publish("stall", notice("A write was held back", nanos, null), StoreListener::onStall);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  /** Pacing may pause a thousand times a second, which would swamp a listener. */
  public void paused(long nanos) {
    unreportedPauseNanos.addAndGet(nanos);
  }

  /** Reports the pauses since the last call as one stall. */
  public void reportPauses() {
    long nanos = unreportedPauseNanos.getAndSet(0);
    if (nanos > 0) {
      stalled(nanos);
    }
  }

  public void failed(String what, Throwable cause) {
    try {
      Event event =
          notice(what + ": " + Objects.requireNonNullElse(cause.getMessage(), cause), 0, cause);
      log(System.Logger.Level.WARNING, event.description(), cause);
      publish("failure", event, StoreListener::onFailure);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  public void resumed() {
    try {
      Event event = notice("Writes are accepted again", 0, null);
      log(System.Logger.Level.INFO, event.description(), null);
      publish("resume", event, StoreListener::onResume);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  /** {@code opening} has the stack that opened the handles, if that was tracked. */
  public void leaked(int count, String handle, @Nullable Throwable opening) {
    try {
      String description =
          (count == 1 ? "A " + handle + " was" : count + " " + handle + "s were")
              + " never closed, and held back compaction"
              + (opening == null ? ". Options.withLeakTracking() shows where it is opened" : "");
      log(System.Logger.Level.WARNING, description, opening);
      publish("leak", notice(description, 0, opening), StoreListener::onLeak);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  public void clockCorrected(long fromMillis, long toMillis) {
    try {
      String step = Instant.ofEpochMilli(fromMillis) + " to " + Instant.ofEpochMilli(toMillis);
      log(System.Logger.Level.WARNING, "The clock was set back from " + step, null);
    } catch (Throwable lost) {
      // See the class's comment.
    }
  }

  public boolean hasUndelivered() {
    synchronized (undelivered) {
      return !undelivered.isEmpty();
    }
  }

  /** Passes the oldest waiting event to the listener, and returns whether there was one. */
  public boolean deliverNext() {
    Runnable delivery = null;
    try {
      synchronized (undelivered) {
        delivery = undelivered.poll();
      }
      if (delivery != null) {
        delivery.run();
      }
    } catch (Throwable e) {
      try {
        log(System.Logger.Level.WARNING, "The listener threw " + e, e);
      } catch (Throwable lost) {
        // See the class's comment.
      }
    }
    return delivery != null;
  }

  private void publish(String type, Event event, BiConsumer<StoreListener, StoreEvent> method) {
    StoreListener target = listener;
    if (target != null && enqueue(target, () -> method.accept(target, event))) {
      scheduler.signal();
    }
    // Until a recorder has started, even loading an event class would cost start-up time.
    if (SlowCalls.hasRecorder()) {
      RecorderEvent.record(directory, type, event);
    }
  }

  /**
   * Used only for failures and recoveries, since getting a logger starts the JDK's logging, which
   * adds a shutdown hook.
   */
  private void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
    try {
      System.getLogger("dev.varve").log(level, directory + ": " + message, cause);
    } catch (Throwable lost) {
      // The listener can still be told.
    }
  }

  private boolean enqueue(StoreListener target, Runnable delivery) {
    synchronized (undelivered) {
      if (undelivered.size() < MAX_UNDELIVERED) {
        return undelivered.add(delivery);
      }
      if (missed == 0) {
        undelivered.add(() -> reportMissed(target));
      }
      missed++;
      return false;
    }
  }

  private void reportMissed(StoreListener target) {
    long count;
    synchronized (undelivered) {
      count = missed;
      missed = 0;
    }
    String description = "The listener fell behind, and missed " + count + " of the events";
    log(System.Logger.Level.WARNING, description, null);
    target.onFailure(notice(description, 0, new StoreException(description)));
  }

  private static Event notice(String description, long nanos, @Nullable Throwable failure) {
    return new Event(
        description, Optional.empty(), 0, 0, Duration.ofNanos(nanos), Optional.ofNullable(failure));
  }
}
