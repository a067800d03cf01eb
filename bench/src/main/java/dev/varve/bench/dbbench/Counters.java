package dev.varve.bench.dbbench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import java.util.stream.IntStream;

/**
 * The rows of {@code randomtransaction}: sets of counters in decimal. Each transaction adds one
 * amount to a random counter in each of {@code --transaction_sets} sets, so all sets must have the
 * same sum afterwards. Without a flag for transactions, the counters are read and then written in a
 * batch.
 *
 * <p>Unlike in db_bench, counters are padded to 12 digits, and the sets are taken in order.
 */
final class Counters extends Client.RowSink {
  /** One width for all, since a transaction reads into the arrays that it then writes. */
  static final int DIGITS = 12;

  private long sum;

  private Counters() {
    super(new byte[32], new byte[DIGITS]);
  }

  /** The number of the set from 1, in four digits. */
  static String prefix(int set) {
    return Integer.toString(10_001 + set).substring(1);
  }

  /** A counter that has no length is absent. */
  static void add(byte[] counter, int length, long amount) {
    long rest = parse(counter, length) + amount;
    for (int i = DIGITS - 1; i >= 0; i--, rest /= 10) {
      counter[i] = (byte) ('0' + rest % 10);
    }
  }

  static boolean haveEqualSums(Client client, int sets) {
    return IntStream.range(0, sets).mapToLong(set -> sum(client, set)).distinct().count() == 1;
  }

  private static long sum(Client client, int set) {
    Counters rows = new Counters();
    client.scanPrefix(prefix(set).getBytes(US_ASCII), rows);
    return rows.sum;
  }

  private static long parse(byte[] counter, int length) {
    long number = 0;
    for (int i = 0; i < length; i++) {
      if (length > DIGITS || counter[i] < '0' || counter[i] > '9') {
        throw new BenchException("randomtransaction found a value that is not one of its counters");
      }
      number = 10 * number + counter[i] - '0';
    }
    return number;
  }

  @Override
  public void accept(int keyLength, int valueLength) {
    sum += parse(value, valueLength);
  }
}
