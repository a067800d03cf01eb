package dev.varve.errors;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Decides which of the calls that the {@link Agent} has probed throw. */
public final class Strikes {
  /** The classes that the agent failed on. */
  static final List<String> UNPROBED = new CopyOnWriteArrayList<>();

  private static final int MAX_SITES = 1 << 16;

  /** How long the engine's own threads fail for, since they never return from the engine. */
  private static final long SPIKE_NANOS = 3_000_000;

  private static final List<String> SITES = new ArrayList<>();
  private static final int[] COUNTS = new int[MAX_SITES];

  private static volatile boolean isOn;
  private static Strike armed;
  private static boolean hasStruck;
  private static Thread victim;
  private static long struckAtNanos;

  /** How long the calls fail. */
  enum Length {
    /** One call fails, as when the heap is full for an instant. */
    ONCE,
    /** So does each later one of that thread, clean-up included, until it has left the engine. */
    UNTIL_RETURN
  }

  /** The call that fails: the given one of those at a site. */
  record Strike(int site, int occurrence, Length length) {
    @Override
    public String toString() {
      return length + " from call " + occurrence + " at " + nameOf(site);
    }
  }

  private Strikes() {}

  public static void before(int site) {
    if (isOn) {
      visit(site);
    }
  }

  static synchronized int register(String site) {
    SITES.add(site);
    return SITES.size() - 1;
  }

  static synchronized String nameOf(int site) {
    return SITES.get(site);
  }

  /** Counts calls from zero. With null, none fails. */
  static synchronized void arm(Strike strike) {
    Arrays.fill(COUNTS, 0, SITES.size(), 0);
    armed = strike;
    hasStruck = false;
    victim = null;
    isOn = true;
  }

  /** Returns how often each site was reached since {@link #arm}. */
  static synchronized int[] disarm() {
    isOn = false;
    return Arrays.copyOf(COUNTS, SITES.size());
  }

  /** Says that the current thread has left the engine, and so has room on its stack again. */
  static synchronized void returned() {
    victim = Thread.currentThread().equals(victim) ? null : victim;
  }

  /** Whether a call has failed since {@link #arm}. */
  static synchronized boolean hasStruck() {
    return hasStruck;
  }

  private static synchronized void visit(int site) {
    Thread self = Thread.currentThread();
    if (self.equals(victim)
        && (!self.isDaemon() || System.nanoTime() - struckAtNanos < SPIKE_NANOS)) {
      throw new StackOverflowError("After " + armed);
    }
    COUNTS[site]++;
    if (armed != null && armed.site == site && armed.occurrence == COUNTS[site]) {
      hasStruck = true;
      if (armed.length == Length.ONCE) {
        throw new OutOfMemoryError(armed.toString());
      }
      victim = self;
      struckAtNanos = System.nanoTime();
      throw new StackOverflowError(armed.toString());
    }
  }
}
