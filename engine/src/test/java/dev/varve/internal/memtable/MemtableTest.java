package dev.varve.internal.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.Edit;
import dev.varve.io.Platform;
import dev.varve.testing.Rows;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MemtableTest {
  @AutoClose private final PagePool pool = new PagePool(Platform.allocator(), 64 << 20);

  @Test
  void everyVersionKnowsHowManyLieBeneathIt() {
    try (Memtable memtable = new Memtable(pool, 4 << 20, 1, 0)) {
      put(memtable, LongStream.generate(() -> 1).limit(1000));

      MemtableCursor cursor = new MemtableCursor().open(memtable.tree(1));
      for (int sequence = 1; sequence <= 1000; sequence++) {
        assertThat(cursor.seek(Key.START) && cursor.skipNewer(cursor.key(), sequence)).isTrue();
        assertThat(cursor.skipOlder()).isEqualTo(sequence - 1);
      }
    }
  }

  @Test
  void oneThatFollowsALargeOneStartsSmallAndKeepsItsKeysAsItGrows() {
    try (Memtable large = new Memtable(pool, 16 << 20, 1, 0)) {
      put(large, LongStream.range(0, 100_000));
      try (Memtable next = large.next(new Edit.Flushed(0, 2))) {
        put(next, LongStream.of(0));
        assertThat(next.heldBytes()).isLessThan(16 << 10);

        put(next, LongStream.range(1, 1000));
        assertThat(next.heldBytes()).isGreaterThan(256 << 10);
        assertThat(LongStream.range(0, 1000))
            .allMatch(row -> next.mayContain(KeyHash.of(Key.of(Rows.key(row)))));
      }
    }
  }

  private static void put(Memtable memtable, LongStream rows) {
    WriteBatch batch = new WriteBatch();
    rows.forEach(
        row -> batch.add(Kind.PUT, 1, ByteForm.ARRAY, Rows.key(row), new byte[0], Expiry.NEVER));
    for (BatchReader write = batch.reader(); write.next(); ) {
      memtable.add(write);
    }
  }
}
