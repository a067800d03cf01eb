package dev.varve.bench.engine;

/** One thread's reads and writes. The caller reuses every array that it passes. */
public interface Client extends AutoCloseable {
  void put(byte[] key, byte[] value);

  /** Puts all rows, in one atomic write where the engine has that. */
  default void putAll(byte[][] keys, byte[][] values) {
    for (int i = 0; i < keys.length; i++) {
      put(keys[i], values[i]);
    }
  }

  /** Copies the value out and returns its length, or -1 when the key is absent. */
  int get(byte[] key, byte[] into);

  /** Gets all keys as {@link #get} does, as one batch where that is the engine's faster way. */
  default void getAll(byte[][] keys, byte[][] into, int[] lengths) {
    for (int i = 0; i < keys.length; i++) {
      lengths[i] = get(keys[i], into[i]);
    }
  }

  /**
   * In one transaction gets some keys as {@link #getAll} does, lets {@code change} alter their
   * values, and puts those. It starts again after a conflict.
   */
  default void transact(byte[][] keys, byte[][] values, int[] lengths, Runnable change) {
    throw new UnsupportedOperationException();
  }

  /**
   * Reads up to {@code limit} rows of the store as it is now, from the nearest key at or beyond
   * {@code start}, and returns how many there were.
   */
  long scan(byte[] start, Direction direction, long limit, RowSink sink);

  /** Reads all rows whose keys start with the prefix, in order, and returns how many. */
  default long scanPrefix(byte[] prefix, RowSink sink) {
    throw new UnsupportedOperationException();
  }

  @Override
  default void close() {}

  /** The way a scan goes. */
  enum Direction {
    FORWARD,
    REVERSE
  }

  /** Receives each row of a scan, copied into its two buffers. */
  abstract class RowSink {
    protected byte[] key;
    protected byte[] value;

    protected RowSink(byte[] key, byte[] value) {
      this.key = key;
      this.value = value;
    }

    public final byte[] keyBuffer() {
      return key;
    }

    public final byte[] valueBuffer() {
      return value;
    }

    public abstract void accept(int keyLength, int valueLength);
  }
}
