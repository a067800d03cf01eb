package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** Puts of the dataset's rows. */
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
    return inOrder(client, dataset, random, new Shuffle(dataset.rows(), random.nextLong()));
  }

  static Operation inOrder(Client client, Dataset dataset, SplittableRandom random, Shuffle order) {
    return new Writes(client, dataset, random.nextInt(), order::at);
  }

  /** Atomic writes of rows that the dataset chooses. Each row counts as an operation. */
  public static Workload batches(int size) {
    return (client, dataset, random) -> {
      LongSupplier rows = dataset.chooser(random);
      byte[][] buffers = Stream.generate(dataset::newKey).limit(size).toArray(byte[][]::new);
      byte[][] keys = new byte[size][];
      byte[][] values = Stream.generate(dataset::newValue).limit(size).toArray(byte[][]::new);
      return Operation.writing(
          (long) size * dataset.rowBytes(),
          size,
          _ -> {
            for (int i = 0; i < size; i++) {
              long row = rows.getAsLong();
              keys[i] = dataset.key(row, buffers[i]);
              dataset.writeValue(row, random.nextInt(), values[i]);
            }
            client.putAll(keys, values);
          });
    };
  }

  /** Transactions that each read two rows, check them, and write both anew. */
  public static Operation transfers(Client client, Dataset dataset, SplittableRandom random) {
    LongSupplier chooser = dataset.chooser(random);
    long[] rows = new long[2];
    int[] lengths = new int[2];
    byte[][] buffers = {dataset.newKey(), dataset.newKey()};
    byte[][] keys = new byte[2][];
    byte[][] values = {dataset.newValue(), dataset.newValue()};
    Runnable change =
        () -> {
          for (int i = 0; i < rows.length; i++) {
            dataset.checkValue(rows[i], values[i], lengths[i]);
            dataset.writeValue(rows[i], random.nextInt(), values[i]);
          }
        };
    return Operation.writing(
        2L * dataset.rowBytes(),
        1,
        _ -> {
          for (int i = 0; i < rows.length; i++) {
            rows[i] = chooser.getAsLong();
            keys[i] = dataset.key(rows[i], buffers[i]);
          }
          client.transact(keys, values, lengths, change);
        });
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
