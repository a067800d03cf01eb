package dev.varve.bench.engine;

/** One thread's reads and writes. The caller reuses every array that it passes. */
public interface Client extends AutoCloseable {
  void put(byte[] key, byte[] value);

  /** Puts all rows in one atomic write. */
  void putAll(byte[][] keys, byte[][] values);

  /** Copies the value out and returns its length, or -1 when the key is absent. */
  int get(byte[] key, byte[] into);

  /** Gets all keys as {@link #get} does, as one batch where that is the engine's faster way. */
  void getAll(byte[][] keys, byte[][] into, int[] lengths);

  /**
   * Reads up to {@code limit} rows of the store as it is now, from the nearest key at or beyond
   * {@code start}, and returns how many there were.
   */
  long scan(byte[] start, Direction direction, long limit, RowSink sink);

  /** Reads all rows whose keys start with the prefix, in order, and returns how many. */
  long scanPrefix(byte[] prefix, RowSink sink);

  @Override
  void close();

  /** The way a scan goes. */
  enum Direction {
    FORWARD,
    REVERSE
  }

  /** Receives each row of a scan, copied into its two buffers. */
  interface RowSink {
    byte[] keyBuffer();

    byte[] valueBuffer();

    void accept(int keyLength, int valueLength);
  }
}
