package dev.varve.bench.workload;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Client.Direction;
import java.util.Arrays;

/** Scans, and fails the run unless exactly the expected rows come back, in order. */
final class CheckedScan extends Client.RowSink {
  private final Client client;
  private final Dataset dataset;
  private final Direction direction;
  private final int stride;
  private final byte[] start;
  private final byte[] expectedKey;
  private long expectedRow;
  private long insertsMet;

  CheckedScan(Client client, Dataset dataset, Direction direction) {
    super(new byte[dataset.newKey().length + Ycsb.SUFFIX_BYTES], dataset.newValue());
    this.client = client;
    this.dataset = dataset;
    this.direction = direction;
    this.stride = direction == Direction.FORWARD ? 1 : -1;
    this.start = dataset.newKey();
    this.expectedKey = dataset.newKey();
  }

  void read(long firstRow, long limit) {
    expectedRow = firstRow;
    insertsMet = 0;
    long found = client.scan(dataset.key(firstRow, start), direction, limit, this);
    long expected =
        Math.min(limit, insertsMet + (stride > 0 ? dataset.rows() - firstRow : firstRow + 1));
    checkCount(firstRow, found, expected);
  }

  /** How many rows of the last scan were inserted between those of the dataset. */
  long insertsMet() {
    return insertsMet;
  }

  static void checkCount(long firstRow, long found, long expected) {
    if (found != expected) {
      throw new BenchException(
          "a scan from row " + firstRow + " gave " + found + " rows, not " + expected);
    }
  }

  static void checkKey(long row, byte[] key, int length, byte[] expected) {
    if (length != expected.length || !Arrays.equals(key, 0, length, expected, 0, length)) {
      throw new BenchException("a scan gave another key in place of row " + row);
    }
  }

  @Override
  public void accept(int keyLength, int valueLength) {
    if (keyLength == key.length && expectedRow > 0) {
      // An inserted row follows the one whose key it extends.
      checkKey(expectedRow - 1, key, expectedKey.length, dataset.key(expectedRow - 1, expectedKey));
      dataset.checkValue(expectedRow - 1, value, valueLength);
      insertsMet++;
      return;
    }
    if (expectedRow < 0 || expectedRow >= dataset.rows()) {
      throw new BenchException("a scan gave a row that was never written");
    }
    checkKey(expectedRow, key, keyLength, dataset.key(expectedRow, expectedKey));
    dataset.checkValue(expectedRow, value, valueLength);
    expectedRow += stride;
  }
}
