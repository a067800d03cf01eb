package dev.varve.internal.entry;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class NumberMapTest {
  @Test
  void anyTwoVersionsDifferAsTheirModelsDo() {
    RandomGenerator random = new SplittableRandom(1);
    List<NumberMap<String>> versions = new ArrayList<>(List.of(NumberMap.empty()));
    List<TreeMap<Long, String>> models = new ArrayList<>(List.of(new TreeMap<>()));
    for (int step = 0; step < 1000; step++) {
      TreeMap<Long, String> model = new TreeMap<>(models.getLast());
      // Ever larger numbers, so that the trie grows by all its levels.
      long number = random.nextLong() >>> random.nextInt(Math.max(1, 60 - step / 10), 64);
      String value = random.nextInt(3) == 0 ? null : "v" + step;
      long changed = value == null ? requireNonNullElse(model.ceilingKey(number), number) : number;
      model.compute(changed, (_, _) -> value);
      NumberMap<String> map = versions.getLast().with(changed, value);

      assertThat(map.numbers()).isEqualTo(List.copyOf(model.keySet()));
      assertThat(map.size()).isEqualTo(model.size());
      assertThat(map.get(number)).isEqualTo(model.get(number));
      int other = random.nextInt(versions.size());
      TreeMap<Long, String> patched = new TreeMap<>(models.get(other));
      map.compareWith(
          versions.get(other),
          (at, before, after) -> {
            assertThat(patched.get(at)).isEqualTo(before).isNotEqualTo(after);
            patched.compute(at, (_, _) -> after);
          });
      assertThat(patched).isEqualTo(model);
      versions.add(map);
      models.add(model);
    }
  }
}
