package dev.varve.observe;

import java.util.List;

/**
 * A reading of one keyspace's figures. Totals count from when the store was opened. Immutable and
 * thread-safe, and no method throws. Only Varve implements this interface, and it may gain methods.
 */
public interface KeyspaceStats {
  /** The keyspace's name. */
  String name();

  /** The keys that were looked up, alone or in a batch. */
  long gets();

  /** How often a cursor made its first move, or was told to seek. */
  long seeks();

  /** The puts, merges, deletes and range deletes that were committed. */
  long writes();

  /** The bytes of their keys and values. */
  long userBytesWritten();

  /** The bytes of its tables and blob files. */
  long diskBytes();

  /** Those over the bytes that are live, as in {@link Stats#spaceAmplification}. */
  double spaceAmplification();

  /** About how many bytes its writes take in memtables. */
  long memtableBytes();

  /** The entries in its tables, older versions and deletes included. */
  long entries();

  /** How many of those entries are deletes. */
  long deletes();

  /** How many sorted runs it has. A seek searches each that lies over its key. */
  int runs();

  /** The levels that hold data, from the top. */
  List<LevelStats> levels();

  /**
   * What an operator should look into, as a sentence each; empty if nothing. The words may change.
   */
  List<String> needsAttention();
}
