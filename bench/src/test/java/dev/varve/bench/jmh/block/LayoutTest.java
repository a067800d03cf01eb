package dev.varve.bench.jmh.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.internal.entry.Key;
import dev.varve.io.Memory;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every layout gives back the rows that it was given, so all give the same answers. */
class LayoutTest {
  private record Row(Key key, long sequence, int kind, ByteBuffer value) {}

  @ParameterizedTest
  @EnumSource
  void searchesAndWalksGiveTheRowsBack(Layout layout) {
    for (KeyShape keys : KeyShape.values()) {
      for (Rows rows : List.of(new Rows(keys, 16, 1100), new Rows(keys, 400, 70))) {
        List<Row> expected =
            IntStream.range(0, rows.count()).mapToObj(row -> expected(rows, row)).toList();
        assertThat(expected).extracting(Row::key).isSorted();
        try (BlockSet set = new BlockSet(layout, rows)) {
          assertThat(set.blocks()).hasSizeGreaterThan(2);
          assertThat(set.blocks().getLast().endRow()).isEqualTo(rows.count());
          set.repeat(2);
          BlockCursor cursor = layout.newCursor();
          for (BlockSet.Stored block : set.blocks()) {
            List<Row> inBlock = expected.subList(block.firstRow(), block.endRow());
            assertWalks(cursor, block.address(), inBlock);
            assertSearches(cursor, block.address(), inBlock);
          }
        }
      }
    }
  }

  private static void assertWalks(BlockCursor cursor, long block, List<Row> expected) {
    List<Row> seen = new ArrayList<>();
    cursor.first(block);
    do {
      seen.add(current(cursor, cursor.key.copy()));
    } while (cursor.next());
    assertThat(seen).isEqualTo(expected);

    seen.clear();
    cursor.last(block);
    do {
      seen.add(current(cursor, cursor.key.copy()));
    } while (cursor.previous());
    assertThat(seen).isEqualTo(expected.reversed());
  }

  private static void assertSearches(BlockCursor cursor, long block, List<Row> expected) {
    for (Row row : expected) {
      assertThat(cursor.find(block, row.key())).isTrue();
      assertThat(current(cursor, row.key())).isEqualTo(row);
      Key shorter = Key.of(Arrays.copyOf(row.key().array(), row.key().length() - 1));
      assertThat(cursor.find(block, shorter)).isFalse();
      assertThat(cursor.find(block, row.key().successor())).isFalse();
    }
    assertThat(cursor.find(block, Key.START)).isFalse();
    assertThat(cursor.find(block, Key.END)).isFalse();
  }

  private static Row expected(Rows rows, int row) {
    ByteBuffer key = ByteBuffer.allocate(rows.keys().length());
    rows.putKey(row, key);
    try (Arena arena = Arena.ofConfined()) {
      long value = arena.allocate(rows.valueBytes()).address();
      rows.writeValue(row, value);
      return new Row(
          Key.of(key.array()), rows.sequence(row), rows.kind(row), copy(value, rows.valueBytes()));
    }
  }

  private static Row current(BlockCursor cursor, Key key) {
    return new Row(
        key, cursor.sequence, cursor.kind, copy(cursor.valueAddress, cursor.valueLength));
  }

  private static ByteBuffer copy(long address, int length) {
    byte[] bytes = new byte[length];
    Memory.copy(address, bytes, 0, length);
    return ByteBuffer.wrap(bytes);
  }
}
