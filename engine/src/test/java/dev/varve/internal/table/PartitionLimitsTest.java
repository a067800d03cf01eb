package dev.varve.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionLimitsTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void aSearchAgreesWithASortedSet(int prefixBytes) {
    Random random = new Random(1);
    NavigableSet<Key> keys =
        Stream.generate(() -> draw(random, prefixBytes))
            .limit(200)
            .collect(Collectors.toCollection(TreeSet::new));
    List<PartitionLimits.Delta> deltas = new ArrayList<>();
    keys.forEach(it ->
        deltas.add(
            PartitionLimits.Delta.of(Objects.requireNonNullElse(keys.lower(it), Key.START), it)));
    PartitionLimits limits = new PartitionLimits(deltas);

    assertThat(limits.heapBytes()).isLessThan(200L * keys.size());
    for (int probe = 0; probe < 5000; probe++) {
      Key target = draw(random, probe % 50 == 0 ? prefixBytes / 2 : prefixBytes);
      assertThat(limits.firstAbove(target)).isEqualTo(keys.headSet(target, true).size());
    }
  }

  private static Key draw(Random random, int prefixBytes) {
    byte[] bytes = new byte[prefixBytes + random.nextInt(7)];
    for (int i = prefixBytes; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(3) - 1);
    }
    return Key.of(bytes);
  }
}
