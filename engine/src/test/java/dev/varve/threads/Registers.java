package dev.varve.threads;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.testing.Rows;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Keys whose versions count up, with one write to a key at a time. Such a key is linearizable
 * exactly if no read finds less than an earlier write or read did, or more than has been begun.
 */
final class Registers {
  private static final int HOT_KEYS = 8;

  private final Keyspace keyspace;
  private final Object[] turns;
  private final AtomicLongArray begun;
  private final AtomicLongArray established;

  /** A key is at version 0 while it is absent. */
  Registers(Keyspace keyspace, int keys) {
    this.keyspace = keyspace;
    turns = Stream.generate(Object::new).limit(keys).toArray();
    begun = new AtomicLongArray(keys);
    established = new AtomicLongArray(keys);
  }

  void write(RandomGenerator random) {
    write(pick(random), Churn.valueLength(random));
  }

  void write(int number, int valueLength) {
    synchronized (turns[number]) {
      long version = begun.incrementAndGet(number);
      keyspace.put(Rows.key(number), Rows.value(number, version, valueLength));
      established.accumulateAndGet(number, version, Math::max);
    }
  }

  void read(RandomGenerator random) {
    int number = pick(random);
    long least = established.get(number);
    byte[] value = fetch(Rows.key(number), random.nextInt(8));
    check(number, least, value);
  }

  /** Checks every key of a store that was opened again. */
  void checkAll(Keyspace reopened) {
    for (int number = 0; number < turns.length; number++) {
      check(number, established.get(number), reopened.get(Rows.key(number)));
    }
  }

  private void check(int number, long least, byte[] value) {
    long version = value == null ? 0 : Rows.versionOf(number, value);
    long most = begun.get(number);
    if (version < least || version > most) {
      throw new AssertionError(
          "Key %d is at version %d, not from %d to %d".formatted(number, version, least, most));
    }
    established.accumulateAndGet(number, version, Math::max);
  }

  private byte[] fetch(byte[] key, int way) {
    if (way > 1) {
      return keyspace.get(key);
    }
    try (Cursor cursor = keyspace.cursor(Range.all())) {
      boolean onRow = way == 0 ? cursor.seek(key) : cursor.seekFloor(key);
      return onRow && Arrays.equals(cursor.key(), key) ? cursor.value() : null;
    }
  }

  private int pick(RandomGenerator random) {
    return random.nextInt(random.nextInt(3) == 0 ? HOT_KEYS : turns.length);
  }
}
