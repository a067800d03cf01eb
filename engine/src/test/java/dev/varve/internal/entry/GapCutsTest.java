package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Rows;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gap that takes a stream of writes must stop costing them anything. */
class GapCutsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  void aGapThatKeepsBeingCutIsForgottenAndItsQuietSideKept(int direction) {
    Gaps gaps = new Gaps(new GapShare(1 << 30));
    gaps.found(KeyRange.ALL, 0, 1, 0, 1);
    for (int i = 0; i < 10; i++) {
      gaps.written(key(1000 + direction * 2L * i));
    }
    assertThat(gaps.around(key(1000 + direction * 100L), 1, 0)).isNull();
    assertThat(gaps.around(key(1000 - direction * 100L), 1, 0)).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void theGapsOfAllKeyspacesStayWithinOneShareOfTheHeap(int keyspaces) {
    GapShare share = new GapShare(16 << 20);
    List<Gaps> all = Stream.generate(() -> new Gaps(share)).limit(keyspaces).toList();

    for (long i = 0; i < 50_000; i++) {
      all.get((int) (i % keyspaces)).found(new KeyRange(key(2 * i), key(2 * i + 1)), 24, 1, 0, 1);
    }

    assertThat(all.stream().mapToLong(Gaps::heapBytes).sum()).isBetween(1L << 19, 1L << 20);
  }

  private static Key key(long number) {
    return Key.of(Rows.key(number));
  }
}
