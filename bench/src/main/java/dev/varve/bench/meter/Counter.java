package dev.varve.bench.meter;

import java.util.Locale;

/** A cost that only grows, so that a step's share is the difference of two readings. */
public enum Counter {
  /** The whole process: clients, compaction, the collector and the compilers. */
  CPU_SECONDS,
  USER_CPU_SECONDS,
  SYSTEM_CPU_SECONDS,
  HEAP_ALLOCATED_BYTES,
  /** The part of that which the clients' threads allocated while they made requests. */
  CLIENT_ALLOCATED_BYTES,

  /** What the process made the kernel fetch from storage. */
  PROCESS_READ_BYTES,
  /** System calls that read, whether the page cache answers them or not. */
  PROCESS_READ_CALLS,
  /** What the process sent to storage, or left in the page cache to be sent. */
  PROCESS_WRITE_BYTES,
  PROCESS_WRITE_CALLS,

  /** The block device beneath the store, whoever uses it. */
  DEVICE_READ_BYTES,
  DEVICE_READ_REQUESTS,
  DEVICE_WRITE_BYTES,
  DEVICE_WRITE_REQUESTS,

  /** The keys and values that clients put. */
  USER_WRITE_BYTES,
  /** The tables and blob files that flushes and compactions wrote. */
  TABLE_WRITE_BYTES,
  FLUSH_CPU_SECONDS,
  /** Wall time, summed over jobs. */
  COMPACTION_SECONDS,
  COMPACTION_CPU_SECONDS,
  /** The time that the engine held writers back. */
  STALL_SECONDS;

  /** The field in the results. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
