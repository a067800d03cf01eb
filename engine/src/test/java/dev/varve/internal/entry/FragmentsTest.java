package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class FragmentsTest {
  @Test
  void everyReaderSeesWhatTheOverlappingDeletesShowedItAndNothingElseIsKept() {
    Seeds.forEach(
        100,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          List<RangeDelete> deletes = Line.deletes(random);
          NavigableSet<Long> readers = new TreeSet<>(List.of(-1L, Long.MAX_VALUE));
          random.longs(random.nextInt(5), 0, 26).forEach(readers::add);
          Fragments fragments = Fragments.of(deletes, readers::lower);
          Set<RangeDelete> seen = new HashSet<>();
          for (long reader : readers) {
            Line.checkCovering(fragments, deletes, reader);
            Line.checkHasNewer(fragments, deletes, Line.range(random), reader);
            Line.KEYS.forEach(key -> seen.add(fragments.covering(key, reader)));
          }
          assertThat(seen).containsAll(fragments.all());
          for (RangeDelete one : fragments.all()) {
            assertThat(fragments.all())
                .filteredOn(other -> other.range().overlaps(one.range()))
                .allMatch(other -> other.range().equals(one.range()));
          }
        });
  }

  @Test
  void clippingEqualsCuttingEachDelete() {
    Seeds.forEach(
        100,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          List<RangeDelete> deletes = Line.deletes(random);
          KeyRange range = Line.range(random);
          Fragments clipped = Fragments.of(deletes, sequence -> sequence - 1).clip(range);
          List<RangeDelete> cut =
              deletes.stream()
                  .map(it -> new RangeDelete(it.range().intersection(range), it.sequence()))
                  .toList();
          deletes.forEach(delete -> Line.checkCovering(clipped, cut, delete.sequence()));
        });
  }
}
