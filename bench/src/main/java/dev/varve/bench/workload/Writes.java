package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;

/** Single puts. */
public final class Writes implements Operation {
  private final Client client;
  private final Dataset dataset;
  private final LongUnaryOperator rowOfPut;
  private final byte[] keyBuffer;
  private final byte[] value;
  private final long firstVersion;
  private long puts;
  private long bytesWritten;

  private Writes(Client client, Dataset dataset, long firstVersion, LongUnaryOperator rowOfPut) {
    this.client = client;
    this.dataset = dataset;
    this.firstVersion = firstVersion;
    this.rowOfPut = rowOfPut;
    this.keyBuffer = dataset.newKey();
    this.value = dataset.newValue();
  }

  /** Puts the rows in key order, from the first. */
  public static Operation sequential(Client client, Dataset dataset, SplittableRandom random) {
    return new Writes(client, dataset, random.nextInt(), put -> put);
  }

  /** Puts each row once, in an order that has nothing to do with their keys. */
  public static Operation shuffled(Client client, Dataset dataset, SplittableRandom random) {
    Shuffle order = new Shuffle(dataset.rows(), random.nextLong());
    return new Writes(client, dataset, random.nextInt(), order::at);
  }

  /** Puts rows as the dataset chooses them. */
  public static Operation random(Client client, Dataset dataset, SplittableRandom random) {
    LongSupplier rows = dataset.chooser(random);
    return new Writes(client, dataset, random.nextInt(), _ -> rows.getAsLong());
  }

  @Override
  public int run() {
    long row = rowOfPut.applyAsLong(puts);
    byte[] key = dataset.key(row, keyBuffer);
    dataset.writeValue(row, firstVersion + puts++, value);
    client.put(key, value);
    bytesWritten += key.length + value.length;
    return 1;
  }

  @Override
  public long bytesWritten() {
    return bytesWritten;
  }
}
