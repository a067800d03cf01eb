package dev.varve.options;

/**
 * What an acknowledged write survives.
 *
 * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
 */
public enum Durability {
  /** The death of the process. The log is also synced in the background about once a second. */
  PROCESS_CRASH,
  /** Loss of power: the write returns once the log is synced. Concurrent writes share syncs. */
  POWER_LOSS
}
