package dev.varve.internal.write;

import dev.varve.internal.io.Checksums;

/** The records of a log. */
public final class LogFormat {
  /** Comes first. Holds the end of the previous log as a varint, or 0 to start a new chain. */
  public static final int START = 1;

  /** Holds a batch. */
  public static final int BATCH = 2;

  /** Is empty, and only there for its header to prove that the records before it were synced. */
  public static final int MARK = 3;

  /** Comes last. Is empty, and proves that the next log exists. */
  public static final int CONTINUED = 4;

  private LogFormat() {}

  /** Ties every checksum in a log to its store and number. */
  public static long salt(long storeId, long number) {
    return Checksums.mix(storeId + Checksums.mix(number));
  }
}
