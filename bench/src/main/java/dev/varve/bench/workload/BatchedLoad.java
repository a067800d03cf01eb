package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Puts the rows in key order, many to a write: the quick way to a store that is there to be read.
 */
public final class BatchedLoad implements Operation {
  private static final int BATCH_BYTES = 32 << 10;

  private final Client client;
  private final Dataset dataset;
  private final long firstVersion;
  private byte[][] keys;
  private byte[][] values;
  private long row;

  /** The dataset must have made-up keys, which are all of one length. */
  public BatchedLoad(Client client, Dataset dataset, SplittableRandom random) {
    this.client = client;
    this.dataset = dataset;
    this.firstVersion = random.nextInt();
    int rows = Math.ceilDiv(BATCH_BYTES, dataset.rowBytes());
    this.keys = Stream.generate(dataset::newKey).limit(rows).toArray(byte[][]::new);
    this.values = Stream.generate(dataset::newValue).limit(rows).toArray(byte[][]::new);
  }

  @Override
  public int run() {
    long rowsLeft = dataset.rows() - row;
    if (rowsLeft < keys.length) {
      keys = Arrays.copyOf(keys, (int) rowsLeft);
      values = Arrays.copyOf(values, (int) rowsLeft);
    }
    for (int i = 0; i < keys.length; i++, row++) {
      keys[i] = dataset.key(row, keys[i]);
      dataset.writeValue(row, firstVersion + row, values[i]);
    }
    client.putAll(keys, values);
    return keys.length;
  }

  @Override
  public long bytesWritten() {
    return row * dataset.rowBytes();
  }
}
