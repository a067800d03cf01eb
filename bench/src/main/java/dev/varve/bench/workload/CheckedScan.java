package dev.varve.bench.workload;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Client.Direction;
import java.util.Arrays;

/** Scans, and fails the run unless exactly the expected rows come back, in order. */
final class CheckedScan implements Client.RowSink {
  private final Client client;
  private final Dataset dataset;
  private final Direction direction;
  private final int stride;
  private final byte[] start;
  private final byte[] expectedKey;
  private final byte[] key;
  private final byte[] value;
  private long expectedRow;

  CheckedScan(Client client, Dataset dataset, Direction direction) {
    this.client = client;
    this.dataset = dataset;
    this.direction = direction;
    this.stride = direction == Direction.FORWARD ? 1 : -1;
    this.start = dataset.newKey();
    this.expectedKey = dataset.newKey();
    this.key = dataset.newKey();
    this.value = dataset.newValue();
  }

  void read(long firstRow, long limit) {
    expectedRow = firstRow;
    dataset.writeKey(firstRow, start);
    long found = client.scan(start, direction, limit, this);
    long expected = Math.min(limit, stride > 0 ? dataset.rows() - firstRow : firstRow + 1);
    if (found != expected) {
      throw new BenchException(
          "a scan from row " + firstRow + " gave " + found + " rows, not " + expected);
    }
  }

  @Override
  public byte[] keyBuffer() {
    return key;
  }

  @Override
  public byte[] valueBuffer() {
    return value;
  }

  @Override
  public void accept(int keyLength, int valueLength) {
    dataset.writeKey(expectedRow, expectedKey);
    if (keyLength != key.length || !Arrays.equals(key, expectedKey)) {
      throw new BenchException("a scan gave another key in place of row " + expectedRow);
    }
    dataset.checkValue(expectedRow, value, valueLength);
    expectedRow += stride;
  }
}
