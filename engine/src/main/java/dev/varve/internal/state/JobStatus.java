package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.stats.Events;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Where one kind of background job is failing, and when to try it again. A failure belongs to one
 * keyspace, whose jobs alone then wait, or to the whole store.
 */
public final class JobStatus {
  /** Stands for the id of a keyspace. */
  public static final int WHOLE_STORE = -1;

  private static final long FIRST_DELAY_NANOS = 50_000_000;
  private static final long MAX_DELAY_NANOS = 1_000_000_000;

  /** Damage does not heal by itself, and finding it again takes a whole job. */
  private static final long DAMAGE_DELAY_NANOS = 60_000_000_000L;

  private record Failure(Throwable cause, long attempt, long atNanos, long delayNanos) {}

  /**
   * A caller's wait for the job. It fails only if an attempt that began later fails, since the
   * cause of an earlier failure may have passed.
   */
  public final class Demand {
    private final long earlierAttempts;

    private Demand(long earlierAttempts) {
      this.earlierAttempts = earlierAttempts;
    }

    /** Throws if the job has failed anywhere. */
    public void check() {
      synchronized (JobStatus.this) {
        failures.values().forEach(this::relay);
      }
    }

    /** Throws if it has failed for a keyspace, or for the whole store. */
    public void check(int keyspace) {
      synchronized (JobStatus.this) {
        relay(failures.get(WHOLE_STORE));
        relay(failures.get(keyspace));
      }
    }

    private void relay(@Nullable Failure known) {
      if (known != null && known.attempt() > earlierAttempts) {
        throw Failures.relay("A " + job + " failed", known.cause());
      }
    }
  }

  private final String job;
  private final Clock clock;
  private final Events events;

  /** By keyspace id. */
  @GuardedBy("this")
  private final Map<Integer, Failure> failures = new LinkedHashMap<>();

  @GuardedBy("this")
  private long attempts;

  /** Somebody waits for an attempt after this one. */
  @GuardedBy("this")
  private long demandedAfter;

  private volatile @Nullable Failure latest;

  JobStatus(String job, Clock clock, Events events) {
    this.events = events;
    this.job = job;
    this.clock = clock;
  }

  /** A failure that no success has ended; null if there is none. */
  public @Nullable Throwable failure() {
    Failure known = latest;
    return known == null ? null : known.cause();
  }

  /**
   * Whether any attempt may start now. If many keyspaces fail, they take turns at the shortest
   * delay.
   */
  public synchronized boolean isDue() {
    return isDue(WHOLE_STORE) && (failures.size() < 2 || isOver(latest, FIRST_DELAY_NANOS));
  }

  /** The ids of the keyspaces that are failing, and maybe {@link #WHOLE_STORE}. */
  public synchronized Set<Integer> failing() {
    return Set.copyOf(failures.keySet());
  }

  public synchronized boolean isDue(int keyspace) {
    Failure known = failures.get(keyspace);
    return known == null || isOver(known, known.delayNanos());
  }

  /** Numbers an attempt. Several workers make them, and many find nothing to do. */
  public synchronized long started() {
    return ++attempts;
  }

  /** Ends the failure of the whole store, and those of some keyspaces. */
  public synchronized void succeeded(IntPredicate keyspaces) {
    failures.remove(WHOLE_STORE);
    forget(keyspaces);
  }

  public synchronized void forget(IntPredicate keyspaces) {
    if (latest != null) {
      failures.keySet().removeIf(keyspaces::test);
      latest =
          failures.values().stream().max(Comparator.comparingLong(Failure::attempt)).orElse(null);
    }
  }

  public synchronized void failed(int keyspace, long attempt, Throwable cause) {
    boolean isNews = latest == null;
    Failure last = failures.getOrDefault(keyspace, new Failure(cause, 0, 0, 0));
    long delayNanos =
        cause instanceof CorruptionException
            ? DAMAGE_DELAY_NANOS
            : Math.clamp(2 * last.delayNanos(), FIRST_DELAY_NANOS, MAX_DELAY_NANOS);
    Failure failure =
        new Failure(cause, Math.max(last.attempt(), attempt), clock.nanoTime(), delayNanos);
    latest = failure;
    failures.put(keyspace, failure);
    if (isNews) {
      events.failed("A " + job + " failed and will be tried again", cause);
    }
  }

  /** Asks for an attempt without delay. */
  public synchronized Demand demand() {
    demandedAfter = attempts;
    return new Demand(attempts);
  }

  @GuardedBy("this")
  private boolean isOver(@Nullable Failure known, long delayNanos) {
    return known == null
        || known.attempt() <= demandedAfter
        || clock.nanoTime() - known.atNanos() >= delayNanos;
  }
}
