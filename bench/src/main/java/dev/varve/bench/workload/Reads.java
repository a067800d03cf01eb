package dev.varve.bench.workload;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Client.Direction;
import dev.varve.bench.workload.Workload.Operation;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;

/** Reads of the rows that the dataset chooses, each copied out and checked. */
public final class Reads {
  /** The smallest run of rows that an engine caches as a unit. */
  private static final int BLOCK_BYTES = 8192;

  /** Flipping this bit turns a digit into a letter, which makes a key that no row has. */
  private static final byte MISSING_KEY_BIT = 0x40;

  private Reads() {}

  /** Single gets. */
  public static Operation point(Client client, Dataset dataset, SplittableRandom random) {
    byte[] key = dataset.newKey();
    byte[] value = dataset.newValue();
    LongSupplier rows = dataset.chooser(random);
    return () -> {
      get(client, dataset, rows.getAsLong(), key, value);
      return 1;
    };
  }

  /**
   * Gets of absent keys that lie between the rows. Each is a row's key with one bit of its last
   * byte flipped. No two generated keys of the usual length differ in just that bit.
   */
  public static Operation missing(Client client, Dataset dataset, SplittableRandom random) {
    byte[] present = dataset.newKey();
    byte[] key = dataset.newKey();
    byte[] value = dataset.newValue();
    LongSupplier rows = dataset.chooser(random);
    return () -> {
      long row = rows.getAsLong();
      System.arraycopy(dataset.key(row, present), 0, key, 0, key.length);
      key[key.length - 1] ^= MISSING_KEY_BIT;
      if (client.get(key, value) >= 0) {
        throw new BenchException("a key beside row " + row + " was found, but never written");
      }
      return 1;
    };
  }

  /** Batched gets of unrelated keys. As in db_bench, each key counts as an operation. */
  public static Workload batches(int size) {
    return (client, dataset, random) -> {
      LongSupplier chooser = dataset.chooser(random);
      long[] rows = new long[size];
      int[] lengths = new int[size];
      byte[][] keyBuffers = new byte[size][];
      byte[][] keys = new byte[size][];
      byte[][] values = new byte[size][];
      Arrays.setAll(keyBuffers, _ -> dataset.newKey());
      Arrays.setAll(values, _ -> dataset.newValue());
      return () -> {
        for (int i = 0; i < size; i++) {
          rows[i] = chooser.getAsLong();
          keys[i] = dataset.key(rows[i], keyBuffers[i]);
        }
        client.getAll(keys, values, lengths);
        for (int i = 0; i < size; i++) {
          dataset.checkValue(rows[i], values[i], lengths[i]);
        }
        return size;
      };
    };
  }

  /** Short scans. Each counts as one operation. */
  public static Workload ranges(Direction direction, int rows) {
    return ranges(direction, _ -> rows);
  }

  /** Forward scans of any length from 1 to {@code maxRows}, each as likely as another. */
  public static Workload rangesUpTo(int maxRows) {
    return ranges(Direction.FORWARD, random -> 1 + random.nextInt(maxRows));
  }

  private static Workload ranges(Direction direction, ToIntFunction<SplittableRandom> rows) {
    return (client, dataset, random) -> {
      CheckedScan scan = new CheckedScan(client, dataset, direction);
      LongSupplier firstRows = dataset.chooser(random);
      return () -> {
        scan.read(firstRows.getAsLong(), rows.applyAsInt(random));
        return 1;
      };
    };
  }

  /** Scans from the first row to the last. Each row counts as an operation. */
  public static Operation fullScans(Client client, Dataset dataset, SplittableRandom random) {
    CheckedScan scan = new CheckedScan(client, dataset, Direction.FORWARD);
    return () -> {
      scan.read(0, Long.MAX_VALUE);
      return Math.toIntExact(dataset.rows());
    };
  }

  /** Reads every row by a scan, and every block by gets too, since a cache may resist scans. */
  public static void warmCache(Client client, Dataset dataset) {
    checkAll(client, dataset);
    int quarterBlockRows = Math.max(1, BLOCK_BYTES / 4 / dataset.rowBytes());
    getEvery(quarterBlockRows, client, dataset);
  }

  public static void warmRowCache(Client client, Dataset dataset) {
    getEvery(1, client, dataset);
  }

  private static void getEvery(int stride, Client client, Dataset dataset) {
    byte[] key = dataset.newKey();
    byte[] value = dataset.newValue();
    for (long row = 0; row < dataset.rows(); row += stride) {
      get(client, dataset, row, key, value);
    }
  }

  private static void get(Client client, Dataset dataset, long row, byte[] key, byte[] value) {
    dataset.checkValue(row, value, client.get(dataset.key(row, key), value));
  }

  /** Fails the run unless a scan gives exactly the dataset's rows. */
  public static void checkAll(Client client, Dataset dataset) {
    CheckedScan scan = new CheckedScan(client, dataset, Direction.FORWARD);
    scan.read(0, Long.MAX_VALUE);
    CheckedScan.checkCount(
        0, dataset.rows() + scan.insertsMet(), dataset.rows() + dataset.inserts.acknowledged());
  }
}
