package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Rows;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gap that takes a stream of writes must stop costing them anything. */
class GapCutsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  void aGapThatKeepsBeingCutIsForgottenAndItsQuietSideKept(int direction) {
    Gaps gaps = new Gaps();
    gaps.found(KeyRange.ALL, 1, 0, 1);
    for (int i = 0; i < 10; i++) {
      gaps.written(key(1000 + direction * 2L * i));
    }
    assertThat(gaps.around(key(1000 + direction * 100L), 1, 0)).isNull();
    assertThat(gaps.around(key(1000 - direction * 100L), 1, 0)).isNotNull();
  }

  private static Key key(long number) {
    return Key.of(Rows.key(number));
  }
}
