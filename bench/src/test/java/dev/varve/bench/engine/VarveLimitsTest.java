package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class VarveLimitsTest {
  @Test
  void eachIsTheLastValueThatTheEngineTakes() {
    KeyspaceOptions keyspace = KeyspaceOptions.defaults();

    assertEdge(VarveLimits.MIN_BUDGET_BYTES, -1, Budget::ofBytes);
    assertEdge(VarveLimits.MAX_BUDGET_BYTES, 1, Budget::ofBytes);
    assertEdge(VarveLimits.MIN_SEPARATED_BYTES, -1, it -> keyspace.withValueSeparation((int) it));
    assertEdge(VarveLimits.MAX_FILTER_PREFIX_BYTES, 1, it -> keyspace.withPrefixFilter((int) it));
  }

  private static void assertEdge(long limit, int outwards, LongFunction<?> option) {
    assertThatNoException().isThrownBy(() -> option.apply(limit));
    assertThatIllegalArgumentException().isThrownBy(() -> option.apply(limit + outwards));
  }
}
