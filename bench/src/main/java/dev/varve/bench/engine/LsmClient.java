package dev.varve.bench.engine;

/** The further calls that db_bench makes of Varve and RocksDB. */
public interface LsmClient extends Client {
  /** Deletes all keys in one atomic write. */
  void deleteAll(byte[][] keys);

  void merge(byte[] key, byte[] operand);

  /** Starts on all rows, from one end. The walk lasts as long as the client. */
  Walk walk(Direction direction);

  /** A scan that its caller drives. */
  interface Walk {
    /** Copies the next row out, or returns false at the end. */
    boolean next(RowSink sink);
  }
}
