package dev.varve.observe;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Keys whose rows a damaged file may have lost. A range delete over them clears the damage, and so
 * as a rule does writing each lost row again. The range can also hold sound rows of other files.
 * Immutable and thread-safe, and no method throws. Only Varve implements this interface, and it may
 * gain methods.
 *
 * <p>A table that has lost rows goes into quarantine, with the older tables that overlap it. They
 * leave once the range is deleted, each lost row is written or deleted again, all their rows have
 * expired, or a sound copy of the file is put back and verified. Until then {@code compact} throws
 * for a range that overlaps them. A snapshot that can see the lost rows keeps the table until it
 * closes.
 *
 * <ul>
 *   <li>Writing the lost rows again is not enough if the table's summary is lost too, if the table
 *       is in the first version of the format, or if hundreds of new keys have been written among
 *       them. A range delete always works.
 *   <li>If a table has lost its index as well as rows, reads of its other rows fail too, until the
 *       lost ones have been cleared.
 *   <li>A scan stops at the damage, so read the sound rows of the range by key.
 *   <li>A blob file holds no keys, so only the reads that fail tell which rows it has lost. It
 *       stays until all its values are dead.
 * </ul>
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
