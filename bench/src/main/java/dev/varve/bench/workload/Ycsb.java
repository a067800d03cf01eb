package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/**
 * The requests that only YCSB makes. It hashes the number of each new row into its key, so inserts
 * land all over the store. Here one has the key of a scattered row, followed by its own number.
 */
public final class Ycsb {
  static final int SUFFIX_BYTES = Long.BYTES;

  private final Dataset dataset;
  private final Shuffle order;
  private final byte[] key;
  private final ByteBuffer longKey;
  private final byte[] value;

  private Ycsb(Dataset dataset) {
    this.dataset = dataset;
    order = new Shuffle(dataset.rows(), 1);
    key = dataset.newKey();
    longKey = ByteBuffer.allocate(key.length + SUFFIX_BYTES);
    value = dataset.newValue();
  }

  /** Puts each row once, in the order that {@link #latest} counts back through. */
  public static Operation load(Client client, Dataset dataset, SplittableRandom random) {
    return Writes.inOrder(client, dataset, random, new Ycsb(dataset).order);
  }

  public static Operation inserts(Client client, Dataset dataset, SplittableRandom random) {
    Ycsb rows = new Ycsb(dataset);
    return Operation.writing(
        dataset.rowBytes() + SUFFIX_BYTES,
        1,
        _ -> {
          long insert = dataset.inserts.begin();
          try {
            long number = dataset.rows() + insert;
            dataset.writeValue(rows.rowOf(number), number, rows.value);
            client.put(rows.keyOf(number), rows.value);
          } finally {
            dataset.inserts.end(insert);
          }
        });
  }

  /** Gets that favour the newest rows, inserted or loaded. */
  public static Operation latest(Client client, Dataset dataset, SplittableRandom random) {
    Ycsb rows = new Ycsb(dataset);
    KeyChoice.Zipf ages = new KeyChoice.Zipf(dataset.rows());
    return () -> {
      long number = dataset.rows() + dataset.inserts.acknowledged() - ages.next(random);
      dataset.checkValue(
          rows.rowOf(number), rows.value, client.get(rows.keyOf(number), rows.value));
      return 1;
    };
  }

  /** Gets a row and puts it, with nothing to keep another thread from doing so in between. */
  public static Operation readModifyWrites(
      Client client, Dataset dataset, SplittableRandom random) {
    Ycsb rows = new Ycsb(dataset);
    LongSupplier chooser = dataset.chooser(random);
    return Operation.writing(
        dataset.rowBytes(),
        1,
        _ -> {
          long row = chooser.getAsLong();
          byte[] key = dataset.key(row, rows.key);
          dataset.checkValue(row, rows.value, client.get(key, rows.value));
          dataset.writeValue(row, random.nextInt(), rows.value);
          client.put(key, rows.value);
        });
  }

  /** Numbers count the loaded rows, and then the inserted ones. */
  private long rowOf(long number) {
    return order.at(number % dataset.rows());
  }

  private byte[] keyOf(long number) {
    byte[] ofRow = dataset.key(rowOf(number), key);
    return number < dataset.rows()
        ? ofRow
        : longKey.put(0, ofRow).putLong(ofRow.length, number).array();
  }
}
