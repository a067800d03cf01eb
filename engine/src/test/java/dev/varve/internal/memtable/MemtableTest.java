package dev.varve.internal.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PageArena;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.Edit;
import dev.varve.io.Platform;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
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

  /** New keys keep shifting the slots and splitting the leaves that the hints point at. */
  @Test
  void aHintLeadsToTheNewestVersionOfItsOwnKeyOrNowhere() {
    Seeds.forEach(
        5,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          try (Memtable memtable = new Memtable(pool, 16 << 20, 1, 0)) {
            long[] rows = LongStream.range(1, 60_000).map(i -> pick(random, 1 + i / 20)).toArray();
            put(memtable, LongStream.of(rows));
            Map<Long, Long> newest = new HashMap<>();
            for (int i = 0; i < rows.length; i++) {
              newest.put(rows[i], i + 1L);
            }

            MemtableCursor cursor = new MemtableCursor();
            int hinted = 0;
            for (long row : newest.keySet()) {
              Key key = Key.of(Rows.key(row));
              long hash = KeyHash.of(key);
              if (cursor.findByHint(memtable.tree(1), key, hash)) {
                hinted++;
              } else {
                assertThat(cursor.open(memtable.tree(1)).find(key)).isTrue();
              }
              assertThat(cursor.sequence()).isEqualTo(newest.get(row));
              assertThat(cursor.findByHint(memtable.tree(1), key.successor(), hash)).isFalse();
            }
            assertThat(hinted).isGreaterThan(newest.size() / 4);
            assertThat(memtable.tree(1).keys()).isEqualTo(newest.size());
          }
        });
  }

  @Test
  void aWriteWithAnotherKeysHashLeavesThatKeyAlone() {
    try (PageArena arena = new PageArena(pool)) {
      EntryTree tree = new EntryTree(arena, new NodeUndo(), 1 << 20);
      for (BatchReader write = writes(LongStream.range(0, 5000).map(i -> i % 7)); write.next(); ) {
        long entry = MemtableEntry.create(arena, write);
        tree.insert(write.key(), /* hash= */ 1, entry, entry);
      }

      assertThat(tree.hint(1)).isNotEqualTo(SlotHints.NONE);
      MemtableCursor cursor = new MemtableCursor().open(tree);
      for (long row = 4993; row < 5000; row++) {
        assertThat(cursor.find(Key.of(Rows.key(row % 7)))).isTrue();
        assertThat(cursor.sequence()).isEqualTo(row + 1);
      }
    }
  }

  @Test
  void hintsTakeNoMemoryUnlessFewKeysAreOverwrittenOften() {
    assertThat(isHinted(2000, 20_000)).isTrue();
    assertThat(isHinted(2000, 3000)).as("too few overwrites").isFalse();
    assertThat(isHinted(10_000, 100_000)).as("too large for the buffer").isFalse();
  }

  private boolean isHinted(long keys, long writes) {
    try (Memtable memtable = new Memtable(pool, 4 << 20, 1, 0)) {
      put(memtable, LongStream.range(0, writes).map(i -> i % keys));
      return memtable.tree(1).hint(KeyHash.of(Key.of(Rows.key(0)))) != SlotHints.NONE;
    }
  }

  /** One of so many rows, which are scattered. */
  private static long pick(SplittableRandom random, long rows) {
    return random.nextLong(rows) * 7919 % 100_003;
  }

  private static void put(Memtable memtable, LongStream rows) {
    for (BatchReader write = writes(rows); write.next(); ) {
      memtable.add(write);
    }
  }

  private static BatchReader writes(LongStream rows) {
    WriteBatch batch = new WriteBatch();
    rows.forEach(
        row -> batch.add(Kind.PUT, 1, ByteForm.ARRAY, Rows.key(row), new byte[0], Expiry.NEVER));
    return batch.reader();
  }
}
