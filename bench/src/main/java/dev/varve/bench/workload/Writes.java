package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;

/** Single puts. */
public final class Writes implements Operation {
  private final Client client;
  private final Dataset dataset;
  private final LongUnaryOperator rowOfPut;
  private final byte[] key;
  private final byte[] value;
  private final long firstVersion;
  private long puts;

  private Writes(Client client, Dataset dataset, long firstVersion, LongUnaryOperator rowOfPut) {
    this.client = client;
    this.dataset = dataset;
    this.firstVersion = firstVersion;
    this.rowOfPut = rowOfPut;
    this.key = dataset.newKey();
    this.value = dataset.newValue();
  }

  /** Puts the rows in key order, from the first. */
  public static Operation sequential(Client client, Dataset dataset, SplittableRandom random) {
    return new Writes(client, dataset, random.nextInt(), put -> put);
  }

  /** Puts rows chosen uniformly. */
  public static Operation random(Client client, Dataset dataset, SplittableRandom random) {
    return new Writes(client, dataset, random.nextInt(), _ -> random.nextLong(dataset.rows()));
  }

  @Override
  public int run() {
    long row = rowOfPut.applyAsLong(puts);
    dataset.writeKey(row, key);
    dataset.writeValue(row, firstVersion + puts++, value);
    client.put(key, value);
    return 1;
  }
}
