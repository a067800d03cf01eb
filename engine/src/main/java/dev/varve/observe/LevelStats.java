package dev.varve.observe;

/**
 * A reading of one level of one keyspace. Immutable and thread-safe, and no method throws. Only
 * Varve implements this interface, and it may gain methods.
 */
public interface LevelStats {
  /** The keyspace's name. */
  String keyspace();

  /**
   * The level's number: 0 holds the newest data. The last level has the highest, and numbers
   * between them may be unused. Beneath it, level 16 holds the tables in quarantine.
   */
  int level();

  /** How many sorted runs it has. A read may look at each. */
  int runs();

  /** How many table files it has. */
  int tables();

  /** The size of those files. */
  long bytes();

  /** The entries in them, older versions and deletes included. */
  long entries();
}
