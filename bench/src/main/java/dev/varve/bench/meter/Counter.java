package dev.varve.bench.meter;

import java.util.Locale;

/**
 * A cost that only grows, so that a step's share is the difference between two readings. The names
 * in lower case are the fields of {@code totals} and {@code per_op} in {@code results.json}.
 * Outside Linux there are only the total CPU time, the heap and the engine's own counters.
 */
public enum Counter {
  /** The whole process, from getrusage: clients, compaction, the collector and the compilers. */
  CPU_SECONDS,
  USER_CPU_SECONDS,
  SYSTEM_CPU_SECONDS,
  /** What all threads of the JVM allocated. */
  HEAP_ALLOCATED_BYTES,
  /** What the clients' threads allocated while they made requests. */
  CLIENT_ALLOCATED_BYTES,

  /**
   * What the process made the kernel fetch from storage. This and the next three are from {@code
   * /proc/self/io}.
   */
  PROCESS_READ_BYTES,
  /** System calls that read, whether the page cache answers them or not. */
  PROCESS_READ_CALLS,
  /**
   * What the process sent to storage or left in the page cache to be sent, including the log. Linux
   * charges a write for the whole piece of the page cache that it dirties, so the figure is too
   * high for synced writes.
   */
  PROCESS_WRITE_BYTES,
  PROCESS_WRITE_CALLS,

  /**
   * What the block device beneath the store read, for any process. This and the next three are from
   * {@code /sys/dev/block}, and are missing on a tmpfs or an overlay.
   */
  DEVICE_READ_BYTES,
  DEVICE_READ_REQUESTS,
  DEVICE_WRITE_BYTES,
  DEVICE_WRITE_REQUESTS,

  /** The keys and values that clients put. */
  USER_WRITE_BYTES,
  /** The tables and blob files that flushes and compactions wrote. */
  TABLE_WRITE_BYTES,
  /** The CPU time of the flush threads, which are found by name in {@code /proc/self/task}. */
  FLUSH_CPU_SECONDS,
  /** The wall time of compactions, summed over jobs. */
  COMPACTION_SECONDS,
  /** The CPU time of the compaction threads. */
  COMPACTION_CPU_SECONDS,
  /** The time that the engine held writers back. */
  STALL_SECONDS;

  /** The field in the results. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
