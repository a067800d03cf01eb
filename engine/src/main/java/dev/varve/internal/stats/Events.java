package dev.varve.internal.stats;

import dev.varve.internal.work.Scheduler;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Tells the application's listener, Flight Recorder and the log what a store has done. */
public final class Events {

  private static final int MAX_UNDELIVERED = 4096;
  private static final boolean HAS_RECORDER = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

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
  private final Scheduler scheduler;
  private final Queue<Runnable> undelivered = new LinkedBlockingQueue<>(MAX_UNDELIVERED);
  private final AtomicLong unreportedPauseNanos = new AtomicLong();

  public Events(Path directory, @Nullable StoreListener listener, Scheduler scheduler) {
    this.directory = directory;
    this.listener = listener;
    this.scheduler = scheduler;
  }

  public void flushed(long bytes, long nanos) {
    Event event =
        new Event(
            "Flushed " + bytes + " bytes",
            Optional.empty(),
            0,
            bytes,
            Duration.ofNanos(nanos),
            Optional.empty());
    publish("flush", event, StoreListener::onFlush);
  }

  public void compacted(
      String keyspace, String what, long bytesRead, long bytesWritten, long nanos) {
    Event event =
        new Event(
            what + " of " + keyspace,
            Optional.of(keyspace),
            bytesRead,
            bytesWritten,
            Duration.ofNanos(nanos),
            Optional.empty());
    publish("compaction", event, StoreListener::onCompaction);
  }

  public void stalled(long nanos) {
    publish("stall", notice("A write was held back", nanos, null), StoreListener::onStall);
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
    Event event =
        notice(what + ": " + Objects.requireNonNullElse(cause.getMessage(), cause), 0, cause);
    log(System.Logger.Level.WARNING, event.description(), cause);
    publish("failure", event, StoreListener::onFailure);
  }

  public void resumed() {
    Event event = notice("Writes are accepted again", 0, null);
    log(System.Logger.Level.INFO, event.description(), null);
    publish("resume", event, StoreListener::onResume);
  }

  public void leaked(int handles) {
    Event event =
        notice(
            handles
                + " cursors, snapshots or transactions were never closed, and held back compaction",
            0,
            null);
    log(System.Logger.Level.WARNING, event.description(), null);
    publish("leak", event, StoreListener::onLeak);
  }

  /** Passes the oldest waiting event to the listener, and returns whether there was one. */
  public boolean deliverNext() {
    Runnable delivery = undelivered.poll();
    if (delivery != null) {
      try {
        delivery.run();
      } catch (RuntimeException | Error e) {
        log(System.Logger.Level.WARNING, "The listener threw " + e, e);
      }
    }
    return delivery != null;
  }

  private void publish(String type, Event event, BiConsumer<StoreListener, StoreEvent> method) {
    // Until a recorder has started, even loading an event class would cost start-up time.
    if (HAS_RECORDER && FlightRecorder.isInitialized()) {
      RecorderEvent.record(directory, type, event);
    }
    StoreListener target = listener;
    if (target != null && undelivered.offer(() -> method.accept(target, event))) {
      scheduler.signal();
    }
  }

  /**
   * Only for trouble and its end: asking for a logger starts the JDK's, which adds a shutdown hook.
   */
  private void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
    System.getLogger("dev.varve").log(level, directory + ": " + message, cause);
  }

  private static Event notice(String description, long nanos, @Nullable Throwable failure) {
    return new Event(
        description, Optional.empty(), 0, 0, Duration.ofNanos(nanos), Optional.ofNullable(failure));
  }
}
