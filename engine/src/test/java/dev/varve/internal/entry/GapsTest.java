package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class GapsTest {
  private int jumps;

  /** Readers of any age report what they find, while keys are written, deleted and expire. */
  @Test
  void noGapEverHidesARowFromAReader() {
    Seeds.forEach(300, 0.002, seed -> play(new SplittableRandom(seed)));
    assertThat(jumps).isPositive();
  }

  @Test
  void aStretchFoundDuringWritesIsProvedByTheNextScanLessWhatWasWritten() {
    Gaps gaps = new Gaps(new GapShare(1 << 30));
    Key written = Line.KEYS.get(5);
    KeyRange before = new KeyRange(Key.START, written);
    gaps.found(KeyRange.ALL, 0, 1, 0, 2);
    assertThat(gaps.around(Key.START, 2, 0)).isNull();
    gaps.written(written);
    gaps.found(before, 0, 3, 0, 4);
    assertThat(gaps.around(Key.START, 4, 0)).isEqualTo(before);
    assertThat(gaps.around(written, 4, 0)).isNull();
  }

  private void play(SplittableRandom random) {
    Gaps gaps = new Gaps(new GapShare(1 << 30));
    // For each sequence number, when each key expires.
    List<Map<Key, Integer>> versions = new ArrayList<>(List.of(Map.of()));
    for (int step = 0; step < 80; step++) {
      Key key = Line.key(random);
      int last = versions.size() - 1;
      int reader = Math.max(0, last - random.nextInt(4));
      int now = random.nextInt(4);
      Map<Key, Integer> seen = versions.get(reader);
      Predicate<KeyRange> isEmpty =
          range ->
              Line.KEYS.stream()
                  .filter(range::contains)
                  .allMatch(it -> seen.getOrDefault(it, 0) <= now);
      KeyRange gap = gaps.around(key, reader, now);
      if (gap != null) {
        jumps++;
        assertThat(gap).matches(isEmpty).matches(range -> range.contains(key));
      }
      KeyRange scanned = Line.range(random);
      if (isEmpty.test(scanned)) {
        gaps.found(scanned, random.nextInt(24), reader, now, last);
      }
      if (random.nextInt(3) == 0) {
        Map<Key, Integer> next = new HashMap<>(versions.getLast());
        next.put(key, random.nextBoolean() ? 0 : random.nextInt(6));
        if (next.get(key) > 0) {
          gaps.written(key);
        }
        versions.add(next);
      }
    }
  }
}
