package dev.varve.bench.workload;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a run, numbered from zero in key order.
 *
 * <p>A value is a slice of a pool that compresses to half, as in db_bench. Each value also starts
 * and ends with a stamp of its row, so that a read can be checked without touching memory other
 * than its own buffer.
 */
public final class Dataset {

  public static final int MIN_VALUE_BYTES = 2 * Integer.BYTES;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final DataSpec spec;
  private final Keys keys;
  private final Shuffle byPopularity;
  private final int valueBytes;
  private final ValuePool pool;
  private final KeyChoice choice;

  /** The rows that {@link Ycsb} has put between these. */
  final InsertCounter inserts;

  /** Rows with db_bench's keys, chosen uniformly. */
  public Dataset(long rows, int keyBytes, int valueBytes, long seed) {
    this(new DataSpec(rows, keyBytes, valueBytes, KeyShape.INTEGER, KeyChoice.UNIFORM), null, seed);
  }

  /** Takes the user's keys where the spec has no shape for them. */
  public Dataset(DataSpec spec, @Nullable KeyList ownKeys, long seed) {
    KeyShape shape = spec.keyShape();
    this.spec = spec;
    this.keys = shape == null ? requireNonNull(ownKeys) : shape.keys(spec.keys(), spec.keyBytes());
    this.byPopularity = new Shuffle(spec.keys(), seed);
    this.valueBytes = spec.valueBytes();
    this.pool = new ValuePool(valueBytes, 0.5, new SplittableRandom(seed));
    this.choice = spec.keyChoice();
    this.inserts = new InsertCounter();
  }

  /** The same rows, chosen in another way. */
  Dataset(Dataset rows, KeyChoice choice) {
    this.spec = rows.spec;
    this.keys = rows.keys;
    this.byPopularity = rows.byPopularity;
    this.valueBytes = rows.valueBytes;
    this.pool = rows.pool;
    this.choice = choice;
    this.inserts = rows.inserts;
  }

  /** For a store that starts anew. */
  public void forgetInserts() {
    inserts.reset();
  }

  public long rows() {
    return spec.keys();
  }

  public int rowBytes() {
    return spec.rowBytes();
  }

  /** Returns one thread's source of rows to read or overwrite. */
  public LongSupplier chooser(SplittableRandom random) {
    return choice.chooser(rows(), byPopularity, random);
  }

  /** The rows that a skewed choice favours most. */
  long[] popularRows(int count) {
    return LongStream.range(0, Math.min(count, rows())).map(byPopularity::at).toArray();
  }

  /** Returns a buffer for {@link #key}. */
  public byte[] newKey() {
    return keys.newBuffer();
  }

  public byte[] newValue() {
    return new byte[valueBytes];
  }

  /** See {@link Keys#key}. */
  public byte[] key(long row, byte[] buffer) {
    return keys.key(row, buffer);
  }

  /** Writes a value for the row. Successive versions take successive slices of the pool. */
  public void writeValue(long row, long version, byte[] value) {
    pool.copy(version, value);
    INT.set(value, 0, stamp(row));
    INT.set(value, valueBytes - Integer.BYTES, stamp(row));
  }

  /** Fails the run unless a read returned a whole value of this row. */
  public void checkValue(long row, byte[] value, int length) {
    if (length != valueBytes
        || (int) INT.get(value, 0) != stamp(row)
        || (int) INT.get(value, valueBytes - Integer.BYTES) != stamp(row)) {
      throw new BenchException("row " + row + (length < 0 ? " is missing" : " has a wrong value"));
    }
  }

  /** Multiplying by an odd number gives any 2^32 neighbouring rows different stamps. */
  private static int stamp(long row) {
    return (int) (row + 1) * 0x9E3779B9;
  }
}
