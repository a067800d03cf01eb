package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.memory.PageArena;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RangeDeleteLogTest {
  /** The deletes are published in batches of any size, and a reader is never inside one. */
  @Test
  void everyReaderSeesTheDeletesUpToItsOwnAndNoOthers() {
    Seeds.forEach(
        200,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          List<RangeDelete> deletes = Line.deletes(random);
          RangeDeleteLog log = new RangeDeleteLog(Words.onHeap());
          List<Long> readers = new ArrayList<>(List.of(0L, 1L));
          for (RangeDelete delete : deletes) {
            log.add(delete);
            if (seed % 2 == 0 || random.nextInt(3) == 0 || delete.equals(deletes.getLast())) {
              log.publish();
              readers.addAll(List.of(delete.sequence(), delete.sequence() + 1));
            }
          }

          for (long reader : readers) {
            Line.checkCovering(log, deletes, reader);
            Line.checkHasNewer(log, deletes, Line.range(random), reader);
          }
          long snapshot = readers.get(random.nextInt(readers.size()));
          RangeDeleteWindow window = new RangeDeleteWindow(KeyRange.ALL);
          log.offerTo(window, Long.MAX_VALUE, it -> it <= snapshot ? snapshot : Long.MAX_VALUE);
          Fragments flushed = Fragments.of(window.deletes(), it -> it > snapshot ? snapshot : -1);
          Line.checkCovering(flushed, deletes, snapshot);
          Line.checkCovering(flushed, deletes, Long.MAX_VALUE);
          log.forgetAfter(snapshot);
          Line.checkCovering(
              log,
              deletes.stream().filter(it -> it.sequence() <= snapshot).toList(),
              Long.MAX_VALUE);
        });
  }

  @Test
  void aBatchTakesNoMoreThanWasReservedForIt() {
    try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
        PageArena arena = new PageArena(pool)) {
      RangeDeleteLog log = new RangeDeleteLog(Words.in(arena));
      int count = 20_000;
      log.add(new RangeDelete(KeyRange.ALL, 1));
      for (int i = 1; i < count; i++) {
        long start = i * 7919L % count * 2;
        KeyRange range = new KeyRange(Key.of(Rows.key(start)), Key.of(Rows.key(start + 1)));
        log.add(new RangeDelete(range, i + 1));
      }
      log.publish();

      assertThat(log.pieces()).hasSize(2 * count - 1);
      assertThat(arena.usedBytes())
          .isLessThanOrEqualTo(count * (2L * Long.BYTES + RangeDeleteLog.BYTES_PER_DELETE));
    }
  }
}
