package dev.varve.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.policy.Sizes;
import dev.varve.internal.version.Totals;
import dev.varve.options.Tuning;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sizes follow the budget and the data, unless they are set. */
class SizesTest {
  private static final long MIB = 1 << 20;

  @ParameterizedTest
  @CsvSource({"48, 8", "2048, 64", "8192, 256", "1048576, 1024"})
  void theWriteBufferFollowsTheBudget(long budgetMib, long bufferMib) {

    assertThat(Sizes.of(budgetMib * MIB, 1, Tuning.defaults()).bufferBytes())
        .isEqualTo(bufferMib * MIB);
    assertThat(
            Sizes.of(budgetMib * MIB, 1, Tuning.defaults().withWriteBufferBytes(64 * MIB))
                .bufferBytes())
        .isEqualTo(Math.min(64, bufferMib) * MIB);
  }

  @ParameterizedTest
  @CsvSource({
    "16, 0, 16, 2",
    "16, 16, 16, 16",
    "256, 16, 16, 32",
    "512, 16, 16, 64",
    "256, 4096, 16, 256",
    "256, 4096, 16384, 2048",
    "256, 10240, 65536, 4096"
  })
  void tablesFollowTheDataAndTheLengthOfItsKeys(
      long budgetMib, long dataGib, long keyBytes, long tableMib) {
    Totals data = new Totals(dataGib << 30, 0, 1000 * keyBytes, 0, 0, 0, 1000, 0, 0, 0, 0, 0);
    Sizes sizes = Sizes.of(budgetMib * MIB, 1, Tuning.defaults());
    assertThat(sizes.tableBytes(Tuning.defaults(), data)).isEqualTo(tableMib * MIB);
    assertThat(sizes.tableBytes(Tuning.defaults().withTableBytes(MIB), data)).isEqualTo(MIB);
  }
}
