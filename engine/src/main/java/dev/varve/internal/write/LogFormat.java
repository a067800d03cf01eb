package dev.varve.internal.write;

import dev.varve.internal.io.Checksums;

/** The types of record in a log. A reader refuses an unknown type as a newer format. */
public final class LogFormat {
  /**
   * The first record. It holds the end of the previous log as a varint, or 0 to start a new chain.
   * Recovery ignores that value in the manifest's first log.
   */
  public static final int START = 1;

  /** Holds a {@code WriteBatch}. Replay skips the writes to dropped keyspaces. */
  public static final int BATCH = 2;

  /** An empty record. Its header proves that the records before it were synced. */
  public static final int MARK = 3;

  /**
   * An empty last record, which proves that the next log exists. It does not count toward the end.
   */
  public static final int CONTINUED = 4;

  private LogFormat() {}

  /** Ties every checksum in a log to its store and number. */
  public static long salt(long storeId, long number) {
    return Checksums.mix(storeId + Checksums.mix(number));
  }
}
