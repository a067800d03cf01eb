package dev.varve.bench.workload;

/** The key of each row. Keys sort as their rows do. */
public interface Keys {
  /** Returns an array for {@link #key}, which any key fits in. */
  byte[] newBuffer();

  /** Returns the row's key: the buffer filled with it, or an array that must not be changed. */
  byte[] key(long row, byte[] buffer);
}
