package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.internal.policy.Ladder;
import dev.varve.options.Layout;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "T4,L10|T4,L10",
        " t4 , T8X4+ , l2.50 |T4,T8x4+,L2.5",
        "T3x3,T2.5,L10x1|T3,T2.5x2,L10",
        "Leveled|T4,L10+,L10"
      })
  void theTextFormParsesAndPrints(String text, String printed) {
    Layout layout = Layout.parse(text);

    assertThat(layout)
        .hasToString(printed)
        .isEqualTo(Layout.parse(printed))
        .hasSameHashCodeAs(Layout.parse(printed));
  }

  @Test
  void eachLevelHasItsKindFanoutAndRuns() {
    assertThat(Layout.parse("T4,T8x2,L10+,L5").levels())
        .extracting(
            Layout.Level::kind, Layout.Level::fanout, Layout.Level::runs, Layout.Level::repeats)
        .containsExactly(
            tuple(Layout.Kind.TIERED, 4.0, 4, false),
            tuple(Layout.Kind.TIERED, 8.0, 2, false),
            tuple(Layout.Kind.LEVELED, 10.0, 1, true),
            tuple(Layout.Kind.LEVELED, 5.0, 1, false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|expected adaptive",
        "tiered|expected adaptive",
        "T4,,L10|expected adaptive",
        "T4,L10,|expected adaptive",
        "T4,L1e3|expected adaptive",
        "L10|first level must be tiered",
        "T8x4,L10|a run for each flush",
        "T4|last level must be leveled",
        "T4,L10,T4,L10|must come before",
        "T4+,L10|can repeat",
        "T4,L10+|can repeat",
        "T4,T4+,L4+,L10|can repeat",
        "T4,L1|fanout above 1",
        "T4,L1001|up to 1000",
        "T4,L10x2|has one run",
        "T4,T4x5,L10|no more than its fanout",
        "T33,L10|from 2 to 32 runs",
        "T2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2,L2|more than 16 levels"
      })
  void aBadLayoutIsRefusedWithTheReason(String text, String reason) {
    assertThatThrownBy(() -> Layout.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 2.4, Double.NaN})
  void aSpaceBoundOutOfRangeIsRefused(double bound) {
    assertThatThrownBy(() -> Layout.universal(bound)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void levelsAreAddedAsTheDataGrows() {
    assertThat(levelsFor("T4,T4,L10+,L10", 10)).isEqualTo("T4,L10");
    assertThat(levelsFor("T4,T4,L10+,L10", 150)).isEqualTo("T4,T4,L10");
    assertThat(levelsFor("T4,T4,L10+,L10", 15_000)).isEqualTo("T4,T4,L10+,L10+,L10");
    assertThat(levelsFor("T4,T4,L10", 20_000)).isEqualTo("T4,T4,L10");
    assertThat(Ladder.of(Layout.parse("T2,L2+,L2"), 1, 1e15).rungs())
        .hasSize(Ladder.LAST_LEVEL + 1);
  }

  private static String levelsFor(String layout, double flushes) {
    return Ladder.of(Layout.parse(layout), 1, flushes).rungs().stream()
        .map(rung -> rung.shape().toString())
        .collect(Collectors.joining(","));
  }
}
