package dev.varve.observe;

/**
 * An immutable reading of one level of one keyspace. Only Varve implements this interface, and it
 * may gain methods.
 */
public interface LevelStats {
  /** The keyspace's name. */
  String keyspace();

  /** The level's number: 0 holds the newest data. */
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
