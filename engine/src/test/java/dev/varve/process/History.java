package dev.varve.process;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.testing.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** An endless series of batches that a seed fixes, so that two processes can agree on it. */
record History(long seed) {
  private static final List<String> KEYSPACES = List.of("left", "right");
  private static final int KEYS = 3000;
  private static final int DELETE = -1;

  /** The key that each batch sets to its own number. */
  private static final long COUNTER = KEYS;

  private record Write(String keyspace, long key, int valueLength) {}

  /** How many batches a store says it holds. */
  static long lengthIn(Store store) {
    byte[] counter = store.keyspace(KEYSPACES.getFirst()).get(Rows.key(COUNTER));
    return counter == null ? 0 : Rows.versionOf(COUNTER, counter);
  }

  static Map<String, Map<Long, Long>> contentOf(Store store) {
    Map<String, Map<Long, Long>> content = new TreeMap<>();
    KEYSPACES.forEach(name -> content.put(name, Rows.versions(store.keyspace(name))));
    return content;
  }

  /** Batches are numbered from 1. */
  Batch batch(Store store, long number) {
    Batch batch = new Batch();
    for (Write write : writes(number)) {
      Keyspace keyspace = store.keyspace(write.keyspace());
      byte[] key = Rows.key(write.key());
      if (write.valueLength() == DELETE) {
        batch.delete(keyspace, key);
      } else {
        batch.put(keyspace, key, Rows.value(write.key(), number, write.valueLength()));
      }
    }
    return batch;
  }

  Map<String, Map<Long, Long>> contentAfter(long batches) {
    Map<String, Map<Long, Long>> content = new TreeMap<>();
    KEYSPACES.forEach(name -> content.put(name, new TreeMap<>()));
    for (long number = 1; number <= batches; number++) {
      for (Write write : writes(number)) {
        if (write.valueLength() == DELETE) {
          content.get(write.keyspace()).remove(write.key());
        } else {
          content.get(write.keyspace()).put(write.key(), number);
        }
      }
    }
    return content;
  }

  private List<Write> writes(long number) {
    SplittableRandom random = new SplittableRandom(seed + number);
    List<Write> writes = new ArrayList<>();
    for (int left = random.nextInt(12); left > 0; left--) {
      // The longest values take more than one write to the log, so a kill can tear them.
      int length = random.nextInt(random.nextInt(400) == 0 ? 600_000 : 200);
      writes.add(
          new Write(
              KEYSPACES.get(random.nextInt(KEYSPACES.size())),
              random.nextInt(KEYS),
              random.nextInt(5) == 0 ? DELETE : length));
    }
    writes.add(random.nextInt(writes.size() + 1), new Write(KEYSPACES.getFirst(), COUNTER, 0));
    return writes;
  }
}
