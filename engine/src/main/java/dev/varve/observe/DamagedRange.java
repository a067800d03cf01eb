package dev.varve.observe;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Keys whose rows a damaged file may have lost. A range delete over them clears the damage, and so
 * as a rule does writing each lost row again. The range can also hold sound rows of other files.
 * Immutable and thread-safe, and no method throws. Only Varve implements this interface, and it may
 * gain methods.
 */
public interface DamagedRange {
  /** The table or blob file. */
  Path file();

  /** The keyspace's name. */
  String keyspace();

  /**
   * The first key. Until a table has been examined, the range is all of that table's; for a blob
   * file it is all keys.
   */
  byte[] start();

  /** The key after the last; empty if there is no such limit. */
  Optional<byte[]> limit();
}
