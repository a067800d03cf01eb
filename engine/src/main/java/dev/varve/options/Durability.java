package dev.varve.options;

/**
 * What an acknowledged write survives.
 *
 * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
 */
public enum Durability {
  /** The death of the process, and loss of power from about a second later. */
  PROCESS_CRASH,
  /** Loss of power: the write returns once the log is synced. Concurrent writes share syncs. */
  POWER_LOSS
}
