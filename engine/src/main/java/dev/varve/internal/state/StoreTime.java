package dev.varve.internal.state;

import static dev.varve.internal.state.TrustedTime.isFarAhead;
import static dev.varve.internal.version.Edit.Time.NONE;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.stats.Events;
import dev.varve.internal.version.Edit;
import dev.varve.options.Options;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The time by which entries expire. Readers follow the clock of this open, except that their time
 * stands still through a step back of up to a minute. Jobs go by {@link TrustedTime}, which doubts
 * a jump forward.
 *
 * <p>A larger step back is a <em>correction</em>. Jobs that began before it drop no more expired
 * entries. Those that they have already dropped will vanish when they end, so until then readers
 * are <em>held</em> at a time by which all those have expired.
 *
 * <p>A reader takes no lock unless it meets a correction or a hold. The application's clock is
 * never called under this object's lock, which is taken after those of {@link Snapshots}.
 */
public final class StoreTime {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final @Nullable InstantSource ownClock;
  private final Clock clock;
  private final Callbacks callbacks;
  private final Events events;
  private final StoreScheduler scheduler;
  private final long originNanos;

  /** The recorded time if the store's time stands still, and otherwise null. */
  private final Edit.@Nullable Time stopped;

  /** The highest reading since the last correction. */
  private final AtomicLong shown;

  private volatile long held = NONE;

  /** As {@link #latestReclaimed}, but no correction lowers it. */
  private volatile long everReclaimed = NONE;

  /** The latest expiry that a reader may have seen pass. Only the next open needs it. */
  private volatile long witnessed = NONE;

  @GuardedBy("this")
  private TrustedTime trust;

  @GuardedBy("this")
  private long sampledAtMillis;

  @GuardedBy("this")
  private boolean isFarFromSystem;

  @GuardedBy("this")
  private long corrections;

  @GuardedBy("this")
  private long latestReclaimed = NONE;

  @GuardedBy("this")
  private boolean hasUnclaimedDrop;

  @GuardedBy("this")
  private @Nullable Supplier<BooleanSupplier> runningJobs;

  @GuardedBy("this")
  private @Nullable BooleanSupplier holdIsOver;

  @GuardedBy("this")
  private int requests;

  @GuardedBy("this")
  private long requestedAt = NONE;

  /**
   * If the store's own clock was far from the system's and this open lacks it, the time stands
   * still.
   */
  public StoreTime(
      Options options,
      Edit.Time recorded,
      Callbacks callbacks,
      Clock clock,
      Events events,
      StoreScheduler scheduler) {
    this.scheduler = scheduler;
    this.callbacks = callbacks;
    this.clock = clock;
    this.events = events;
    ownClock = options.clock().orElse(null);
    originNanos = clock.nanoTime();
    long reading = read();
    isFarFromSystem = recorded.isCustom();
    // Version 1 set the flag for any custom clock, so the distance is checked again.
    boolean stops = ownClock == null && isFarFromSystem && isFar(recorded.millis(), reading);
    stopped = stops ? recorded : null;
    long start =
        stops ? recorded.millis() : afterStep(recorded.millis(), recorded.trusted(), reading);
    shown = new AtomicLong(start);
    trust = TrustedTime.resume(recorded, start);
    compareWithSystem(reading, clock.currentTimeMillis());
  }

  /** Reads the clock. */
  public long now() {
    if (stopped == null) {
      // First, so that a reading that was merely slow to arrive is not taken for a step back.
      long known = shown.get();
      long reading = read();
      if (reading > known) {
        shown.accumulateAndGet(reading, Math::max);
      } else if (isFarAhead(known, reading) && correct(known, reading)) {
        events.clockCorrected(known, reading);
        scheduler.wake();
      }
      if (held != NONE) {
        endHoldIfOver();
      }
    }
    return latest();
  }

  /** What {@link #now} last found. Calls no code of the application's. */
  public long latest() {
    long time = shown.get(); // First: a correction raises the hold before it lowers this.
    return Math.max(time, held);
  }

  /** Whether a job may have left out an entry with this expiry, whatever the clock now says. */
  public boolean mayHaveReclaimed(long expiresAt) {
    return expiresAt <= everReclaimed;
  }

  /** Where the time stands still, if it does. */
  public Optional<Instant> stoppedAt() {
    return Optional.ofNullable(stopped).map(_ -> Instant.ofEpochMilli(shown.get()));
  }

  /**
   * A reader that lacks the writer's clock goes by the latest time that the writer has recorded.
   */
  public void follow(Edit.Time recorded) {
    if (stopped != null) {
      shown.accumulateAndGet(recorded.millis(), Math::max);
    }
  }

  /** Compares the clock with monotonic time. A clock that throws leaves all as it was. */
  public void sample() {
    if (stopped != null) {
      return;
    }
    long atMillis = (clock.nanoTime() - originNanos) / NANOS_PER_MILLI;
    try {
      now();
    } catch (RuntimeException brokenClock) {
      return; // An earlier time only keeps more entries, and a broken clock must not fail a flush.
    }
    long system = clock.currentTimeMillis();
    synchronized (this) {
      trust = trust.after(Math.max(0, atMillis - sampledAtMillis), shown.get());
      sampledAtMillis = Math.max(sampledAtMillis, atMillis);
      compareWithSystem(trust.shown(), system);
    }
  }

  /** Notes that a reader may have found an entry expired at this time. */
  public void witness(long expiresAt) {
    if (expiresAt > witnessed) {
      synchronized (this) {
        witnessed = Math.max(witnessed, Math.min(expiresAt, shown.get()));
      }
      scheduler.wake(); // The housekeeper records it.
    }
  }

  /**
   * Whether the record would mislead an open after a crash: about what readers have found expired,
   * about a time that has since been corrected, or about whether the system's clock will do.
   */
  public synchronized boolean hasOutdated(Edit.Time recorded) {
    return stopped == null
        && (witnessed > recorded.millis()
            || recorded.millis() > shown.get()
            || recorded.isCustom() != isFarFromSystem);
  }

  /**
   * Runs a compaction that the application has requested. It believes the clock, even after a jump.
   */
  public void whileRequested(Runnable compaction) {
    sample();
    synchronized (this) {
      requestedAt = stopped == null ? trust.shown() : NONE;
      requests++;
    }
    try {
      compaction.run();
    } finally {
      synchronized (this) {
        requests--;
      }
    }
  }

  /** {@code jobs} gives a test of whether the jobs that run at that moment have all ended. */
  public synchronized void watch(Supplier<BooleanSupplier> jobs) {
    runningJobs = jobs;
  }

  /** Says whether a drop of expired tables has been planned, and may not be a running job yet. */
  public synchronized void setUnclaimedDrop(boolean exists) {
    hasUnclaimedDrop = exists;
  }

  /** The horizon for readers with these sequence numbers, of whom the earliest has this time. */
  synchronized Horizon horizon(long[] sequences, long earliestTime) {
    long ceiling = Math.min(earliestTime, shown.get());
    long time = Math.min(ceiling, trust.reclaimable());
    long requested = requests == 0 ? time : Math.clamp(requestedAt, time, ceiling);
    return new Horizon(sequences, time, requested, this, corrections);
  }

  /** Lets a job reclaim what expires at a time, unless a correction has followed its horizon. */
  synchronized boolean permitReclaiming(long expiresAt, long correctionsAtHorizon) {
    if (corrections != correctionsAtHorizon) {
      return false;
    }
    latestReclaimed = Math.max(latestReclaimed, expiresAt);
    long highest = Math.max(everReclaimed, expiresAt);
    everReclaimed = highest;
    return true;
  }

  synchronized Edit.Time toEdit() {
    return stopped != null
        ? stopped
        : new Edit.Time(
            shown.get(),
            isFarFromSystem,
            trust.trusted(),
            trust.doubted(),
            trust.doubtedForMillis());
  }

  private long read() {
    InstantSource own = ownClock;
    return own == null ? clock.currentTimeMillis() : Expiry.of(callbacks.call(own::instant));
  }

  /** Returns false if another thread has seen a later reading, or made the correction. */
  private synchronized boolean correct(long known, long reading) {
    if (shown.get() != known) {
      return false;
    }
    long corrected = afterStep(known, trust.trusted(), reading);
    TrustedTime lowered = trust.after(0, corrected);
    corrections++;
    holdIsOver = null;
    if (latestReclaimed > corrected && latestReclaimed > held) {
      held = latestReclaimed;
    }
    trust = lowered;
    requestedAt = NONE;
    witnessed = NONE;
    shown.set(corrected);
    return true;
  }

  private synchronized void endHoldIfOver() {
    if (held != NONE && holdIsOver == null && runningJobs != null && !hasUnclaimedDrop) {
      holdIsOver = runningJobs.get();
    }
    if (holdIsOver != null && holdIsOver.getAsBoolean()) {
      // All that jobs have reclaimed since the correction had expired by the corrected time.
      latestReclaimed = Math.min(latestReclaimed, shown.get());
      holdIsOver = null;
      held = NONE;
    }
  }

  /**
   * Decides whether the application's clock counts as far from the system's. One that agreed and
   * has jumped forward counts only once the jump is believed. One that is behind counts at once,
   * since an open by the system's time would destroy its rows.
   */
  @GuardedBy("this")
  private void compareWithSystem(long own, long system) {
    isFarFromSystem =
        ownClock != null
            && isFar(own, system)
            && (isFarFromSystem || own < system || isFarAhead(trust.trusted(), system));
  }

  /** A correction that lands just short of the trusted time is waited out like a small step. */
  private static long afterStep(long known, long trusted, long reading) {
    if (!isFarAhead(known, reading)) {
      return Math.max(known, reading);
    }
    return isFarAhead(trusted, reading) ? reading : Math.max(trusted, reading);
  }

  private static boolean isFar(long time, long other) {
    return isFarAhead(time, other) || isFarAhead(other, time);
  }
}
