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
import org.junit.jupiter.api.Test;

class VersionChainTest {
  private static final int VERSIONS = 1000;

  @Test
  void everyVersionKnowsHowManyLieBeneathIt() {
    WriteBatch batch = new WriteBatch();
    for (int i = 0; i < VERSIONS; i++) {
      batch.add(Kind.PUT, 1, ByteForm.ARRAY, Rows.key(1), new byte[0], Expiry.NEVER);
    }
    try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
        Memtable memtable = new Memtable(pool, 4 << 20, 1, 0)) {
      for (BatchReader write = batch.reader(); write.next(); ) {
        memtable.add(write);
      }

      MemtableCursor cursor = new MemtableCursor().open(memtable.tree(1));
      for (int sequence = 1; sequence <= VERSIONS; sequence++) {
        assertThat(cursor.seek(Key.START) && cursor.skipNewer(cursor.key(), sequence)).isTrue();
        assertThat(cursor.skipOlder()).isEqualTo(sequence - 1);
      }
    }
  }
}
