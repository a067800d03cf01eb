package dev.varve.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.fs.CheckedAllocator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PageArenaTest {
  @Test
  void arenasThatSharePagesNeverOverlapAndGiveAllBack() {
    CheckedAllocator allocator = new CheckedAllocator();
    try (PagePool pool = new PagePool(allocator, 64 << 20)) {
      Random random = new Random(1);
      List<PageArena> arenas = Stream.generate(() -> new PageArena(pool)).limit(50).toList();
      record Extent(PageArena owner, long end) {}
      NavigableMap<Long, Extent> taken = new TreeMap<>();
      for (int step = 0; step < 20_000; step++) {
        PageArena arena = arenas.get(random.nextInt(arenas.size()));
        int bytes = 1 + random.nextInt(1 << random.nextInt(17));
        long address = arena.allocate(bytes, Long.BYTES);
        Map.Entry<Long, Extent> before = taken.lowerEntry(address + bytes);
        assertThat(before == null || before.getValue().end() <= address).isTrue();
        taken.put(address, new Extent(arena, address + bytes));
        if (random.nextInt(100) == 0) {
          arena.close();
          taken.values().removeIf(it -> it.owner().equals(arena));
        }
      }
      arenas.forEach(PageArena::close);
      assertThat(pool.pagesInUse()).isZero();
    }
    allocator.assertClean();
  }
}
