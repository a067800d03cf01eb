package dev.varve.bench.dbbench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.LsmClient;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Shuffle;
import dev.varve.bench.workload.ValuePool;
import dev.varve.bench.workload.Workload.Operation;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One thread's requests, and what came of them. Unlike the lab's own, they take any store as it is,
 * and count a missing key instead of failing on it.
 */
final class Requests extends Client.RowSink {
  /** The order in which writes take their keys. */
  enum Order {
    SEQUENTIAL,
    RANDOM,
    UNIQUE_RANDOM
  }

  long reads;
  long found;
  long writes;
  long keysWritten;
  long bytes;
  long reruns;

  private final LsmClient client;
  private final Dataset keys;
  private final ValuePool values;
  private final Traffic traffic;
  private final SplittableRandom random;
  private final byte[] target;
  private final byte[] newValue;

  private long rowsOfSeek;
  private long nextSlice;

  Requests(
      LsmClient client, Dataset keys, ValuePool values, Traffic traffic, SplittableRandom random) {
    super(keys.newKey(), keys.newValue());
    this.client = client;
    this.keys = keys;
    this.values = values;
    this.traffic = traffic;
    this.random = random;
    target = keys.newKey();

    newValue = keys.newValue();
  }

  Operation puts(Order order, int batchSize) {
    LongSupplier rows = rows(order);
    if (batchSize == 1) {
      return () -> put(keys.key(rows.getAsLong(), target));
    }
    byte[][] batch = buffers(batchSize, keys::newKey);
    byte[][] batchValues = buffers(batchSize, keys::newValue);
    return () -> {
      for (int i = 0; i < batchSize; i++) {
        keys.key(rows.getAsLong(), batch[i]);
        values.copy(nextSlice++, batchValues[i]);
      }
      client.putAll(batch, batchValues);
      return wrote(batchSize, target.length + newValue.length);
    };
  }

  Operation deletes(Order order) {
    LongSupplier rows = rows(order);
    byte[][] batch = buffers(traffic.batchSize(), keys::newKey);
    return () -> {
      for (byte[] buffer : batch) {
        keys.key(rows.getAsLong(), buffer);
      }
      client.deleteAll(batch);
      return wrote(batch.length, 0);
    };
  }

  Operation merges(long rows) {
    return () -> {
      values.copy(nextSlice++, newValue);
      client.merge(keys.key(random.nextLong(rows), target), newValue);
      return wrote(1, target.length + newValue.length);
    };
  }

  /** Takes the sets in order, so that transactions that lock cannot deadlock. */
  Operation transactions() {
    byte[][] names = new byte[traffic.counterSets()][];
    byte[][] counters = buffers(names.length, () -> new byte[Counters.DIGITS]);
    int[] lengths = new int[names.length];
    return () -> {
      for (int set = 0; set < names.length; set++) {
        names[set] = (Counters.prefix(set) + random.nextLong(traffic.rows())).getBytes(US_ASCII);
        bytes += names[set].length;
      }
      long amount = random.nextLong(1, 101);
      int[] attempts = {0};
      Runnable change =
          () -> {
            reruns += attempts[0]++ > 0 ? 1 : 0;
            for (int set = 0; set < names.length; set++) {
              Counters.add(counters[set], lengths[set], amount);
            }
          };
      if (traffic.hasTransactions()) {
        client.transact(names, counters, lengths, change);
      } else {
        client.getAll(names, counters, lengths);
        change.run();
        client.putAll(names, counters);
      }
      wrote(names.length, Counters.DIGITS);
      return 1;
    };
  }

  Operation gets() {
    return () -> get(randomKey());
  }

  /** Each key is that of a row with one more byte. */
  Operation missingGets() {
    byte[] longer = Arrays.copyOf(target, target.length + 1);
    longer[target.length] = '.';
    return () -> get(keys.key(random.nextLong(traffic.rows()), longer));
  }

  Operation batchedGets() {
    byte[][] batch = buffers(traffic.batchSize(), keys::newKey);
    byte[][] into = buffers(batch.length, keys::newValue);
    int[] lengths = new int[batch.length];
    return () -> {
      for (byte[] buffer : batch) {
        keys.key(random.nextLong(traffic.rows()), buffer);
      }
      client.getAll(batch, into, lengths);
      for (int i = 0; i < batch.length; i++) {
        into[i] = lengths[i] > into[i].length ? getAgain(batch[i], lengths[i]) : into[i];
        read(lengths[i]);
      }
      return batch.length;
    };
  }

  Operation updates() {
    return () -> {
      get(randomKey());
      return put(target);
    };
  }

  /** Of each hundred requests, the reads come first. */
  Operation getsAndPuts() {
    return () ->
        (reads + writes) % 100 < traffic.readPercent() ? get(randomKey()) : put(randomKey());
  }

  Operation seeks() {
    return () -> {
      rowsOfSeek = 0;
      client.scan(randomKey(), traffic.seekDirection(), traffic.seekNexts() + 1L, this);
      reads++;
      return 1;
    };
  }

  /** Steps through the store, and ends after its last row. */
  Operation steps(Client.Direction direction) {
    LsmClient.Walk walk = client.walk(direction);
    return () -> {
      rowsOfSeek = -1;
      return walk.next(this) ? 1 : 0;
    };
  }

  /** db_bench counts the bytes of each row that a seek steps away from. */
  @Override
  public void accept(int keyLength, int valueLength) {
    if (rowsOfSeek == 0
        && keyLength == target.length
        && Arrays.equals(target, 0, keyLength, key, 0, keyLength)) {
      found++;
    }
    bytes += rowsOfSeek++ < traffic.seekNexts() ? keyLength + valueLength : 0;
    key = keyLength > key.length ? new byte[keyLength] : key;
    value = valueLength > value.length ? new byte[valueLength] : value;
  }

  private int get(byte[] wanted) {
    int length = client.get(wanted, value);
    value = length > value.length ? getAgain(wanted, length) : value;
    read(length);
    return 1;
  }

  /**
   * Gets a value again with a larger buffer. It did not fit, so the first get skipped the copy,
   * which is part of the work being timed.
   */
  private byte[] getAgain(byte[] wanted, int length) {
    byte[] larger = new byte[2 * length];
    client.get(wanted, larger);
    return larger;
  }

  private void read(int valueLength) {
    reads++;
    if (valueLength >= 0) {
      found++;
      bytes += target.length + valueLength;
    }
  }

  private int put(byte[] to) {
    values.copy(nextSlice++, newValue);
    client.put(to, newValue);
    return wrote(1, to.length + newValue.length);
  }

  private int wrote(int rows, long rowBytes) {
    writes++;
    keysWritten += rows;
    bytes += rows * rowBytes;
    return rows;
  }

  private byte[] randomKey() {
    return keys.key(random.nextLong(traffic.rows()), target);
  }

  private LongSupplier rows(Order order) {
    Shuffle shuffle = new Shuffle(traffic.rows(), random.nextLong());
    long[] taken = {0};
    return switch (order) {
      case SEQUENTIAL -> () -> taken[0]++;
      case RANDOM -> () -> random.nextLong(traffic.rows());
      case UNIQUE_RANDOM -> () -> shuffle.at(taken[0]++ % traffic.rows());
    };
  }

  private static byte[][] buffers(int count, Supplier<byte[]> newBuffer) {
    return Stream.generate(newBuffer).limit(count).toArray(byte[][]::new);
  }
}
