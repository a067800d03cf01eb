package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Inserts rows into {@link IndexedTables} in primary-key order, each in one write and no read. */
public final class Inserts implements Operation {
  private final Client client;
  private final Dataset dataset;
  private final IndexedTables tables;
  private final byte[][] keys = new byte[1 + IndexedTables.SECONDARY_INDEXES][];
  private final byte[][] values = new byte[keys.length][0];
  private final long firstVersion;
  private long row;

  public Inserts(Client client, Dataset dataset, SplittableRandom random) {
    this.client = client;
    this.dataset = dataset;
    this.tables = new IndexedTables(dataset.rows());
    this.firstVersion = random.nextInt();
    Arrays.setAll(keys, _ -> new byte[IndexedTables.SECONDARY_KEY_BYTES]);
    keys[0] = new byte[IndexedTables.PRIMARY_KEY_BYTES];
    values[0] = dataset.newValue();
  }

  @Override
  public int run() {
    IndexedTables.primaryKey(row, keys[0]);
    dataset.writeValue(row, firstVersion + row, values[0]);
    for (int index = 1; index < keys.length; index++) {
      tables.secondaryKey(row, index, keys[index]);
    }
    client.putAll(keys, values);
    row++;
    return 1;
  }

  @Override
  public long bytesWritten() {
    return row * (IndexedTables.KEY_BYTES_PER_ROW + values[0].length);
  }
}
