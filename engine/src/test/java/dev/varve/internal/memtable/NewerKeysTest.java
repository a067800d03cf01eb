package dev.varve.internal.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class NewerKeysTest {
  /** Keys come in order, at random and again, so that nodes are split and stamped in every way. */
  @Test
  void findsTheFirstKeyWrittenAfterAnySequenceNumber() {
    Seeds.forEach(10, 0.002, seed -> play(new SplittableRandom(seed)));
  }

  private static void play(SplittableRandom random) {
    try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
        Memtable memtable = new Memtable(pool, 4 << 20, 1, 0)) {
      NavigableMap<Long, Long> sequences = new TreeMap<>();
      int orderOdds = 1 << random.nextInt(8);
      // With few keys most writes are overwrites, which follow hints and stamp upwards.
      long keys = random.nextBoolean() ? 1200 : Long.MAX_VALUE;
      for (long sequence = 1; sequence <= 5000; sequence++) {
        long number = random.nextInt(orderOdds + 1) > 0 ? sequence : random.nextLong(sequence);
        number = sequence > keys ? random.nextLong(keys) : number;
        WriteBatch batch = new WriteBatch();
        batch.add(Kind.PUT, 1, ByteForm.ARRAY, Rows.key(number), new byte[100], Expiry.NEVER);
        batch.setFirstSequence(sequence);
        BatchReader write = new BatchReader();
        write.open(batch);
        assertThat(write.next()).isTrue();
        memtable.add(write);
        sequences.put(number, sequence);

        long since = Math.max(0, sequence - random.nextInt(1 << random.nextInt(12)));
        long from = random.nextLong(Math.min(sequence, keys) + 1);
        Key found = NewerKeys.first(memtable.tree(1), Key.of(Rows.key(from)), since);
        assertThat(Optional.ofNullable(found).map(it -> Rows.numberOf(it.toBytes())))
            .isEqualTo(
                sequences.tailMap(from).entrySet().stream()
                    .filter(it -> it.getValue() > since)
                    .findFirst()
                    .map(Map.Entry::getKey));
      }
    }
  }
}
