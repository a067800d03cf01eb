package dev.varve.internal.version;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableListTest {
  private static final int KEYS = 60_000;

  /** Grows to three levels of chunks and shrinks to nothing, by edits large and small. */
  @Test
  void itAgreesWithASortedMap() {
    RandomGenerator random = new SplittableRandom(1);
    NavigableMap<Integer, TableInfo> model = new TreeMap<>();
    TableList<TableInfo> list = TableList.of(List.of());
    int largest = 0;
    for (int step = 0; step < 120; step++) {
      int from = random.nextInt(KEYS);
      int to = Math.min(KEYS, from + (1 << random.nextInt(16)));
      Map<Integer, TableInfo> replaced = step == 119 ? model : model.subMap(from, to);
      List<TableInfo> removed = new ArrayList<>(replaced.values());
      replaced.clear();
      List<TableInfo> added = new ArrayList<>();
      for (int key = from; step < 80 && key < to; key += random.nextInt(1, 3)) {
        added.add(table((long) step * KEYS + key, key, key + 1));
        model.put(key, added.getLast());
      }
      Collections.shuffle(added, random);

      list = list.with(removed, added);

      largest = Math.max(largest, list.size());
      assertThat(list.equals(List.copyOf(model.values()))).isTrue();
      assertThat(list.totals().bytes()).isEqualTo(Run.bytesOf(list));
      int start = random.nextInt(KEYS);
      int limit = start + (1 << random.nextInt(16));
      KeyRange range = new KeyRange(key(start), key(limit));
      List<TableInfo> within = List.copyOf(model.subMap(start, limit).values());
      assertThat(list.overlapping(range).equals(within)).isTrue();
      assertThat(list.bytesOverlapping(range)).isEqualTo(Run.bytesOf(within));
      assertThat(list.search(range, it -> it.deletes() > 0, Optional::of))
          .isEqualTo(within.stream().filter(it -> it.properties().deletes() > 0).findFirst());
    }
    assertThat(largest).isGreaterThan(128 * 128);
  }

  @Test
  void anOverlapIsRefusedWhereverItFalls() {
    TableList<TableInfo> list =
        TableList.of(
            IntStream.range(0, 300).mapToObj(it -> table(it, 2 * it, 2 * it + 1)).toList());
    for (int gap = 1; gap < 599; gap += 2) {
      List<TableInfo> tooWide = List.of(table(1000, gap, gap + 2));

      assertThat(list.with(List.of(), List.of(table(1000, gap, gap + 1)))).hasSize(301);
      assertThatThrownBy(() -> list.with(List.of(), tooWide))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  private static TableInfo table(long number, int start, int limit) {
    long never = Expiry.NEVER;
    long deletes = number % 500 == 0 ? 1 : 0;
    return new TableInfo(
        number,
        0,
        1 + number % 100,
        0,
        new KeyRange(key(start), key(limit)),
        0,
        new TableProperties(
            1, deletes, 0, 0, 0, 0, BlobUses.NONE, 0, 0, never, never, never, 0, 0));
  }

  private static Key key(int number) {
    return Key.of(ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
  }
}
