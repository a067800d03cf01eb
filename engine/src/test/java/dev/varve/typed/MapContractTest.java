package dev.varve.typed;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import junit.framework.TestResult;
import org.junit.jupiter.api.Test;

/** Guava's suite for the map and all its views, with nothing suppressed. */
class MapContractTest {
  @Test
  void theMapIsAConcurrentNavigableMap() {
    Tuning tiny =
        Tuning.defaults().withBlockBytes(1024).withTableBytes(4096).withWriteBufferBytes(64 << 10);
    try (Store store = Store.inMemory(Options.defaults().withTuning(tiny))) {
      TestResult result = new TestResult();
      ConcurrentNavigableMapTestSuiteBuilder.using(new Maps(store))
          .named("StoreMap")
          .withFeatures(
              MapFeature.GENERAL_PURPOSE,
              CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
              CollectionFeature.KNOWN_ORDER,
              CollectionSize.ANY)
          .createTestSuite()
          .run(result);

      assertThat(
              Stream.of(result.errors(), result.failures())
                  .flatMap(it -> Collections.list(it).stream())
                  .limit(5)
                  .map(it -> it.failedTest() + ": " + it.trace()))
          .isEmpty();
      assertThat(result.runCount()).isGreaterThan(30_000);
      assertThat(store.stats().openHandles()).isZero();
    }
  }

  /** Takes turns among a few maps, half of them with an index. No test has so many at once. */
  private static final class Maps extends TestStringSortedMapGenerator {
    private final Store store;
    private final List<StoreMap<String, String>> maps = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);

    Maps(Store store) {
      this.store = store;
      for (int i = 0; i < 6; i++) {
        maps.add(StoreMap.open(store, "map" + i, Codec.strings(), Codec.strings()));
        if (i % 2 == 0) {
          maps.getLast().index("length", Codec.ints(), String::length);
        }
      }
    }

    @Override
    protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
      Collections.rotate(maps, 1);
      StoreMap<String, String> map = maps.getFirst();
      map.clear();
      for (Map.Entry<String, String> entry : entries) {
        map.put(entry.getKey(), entry.getValue());
        if (random.nextInt(40) == 0) {
          store.flush();
        }
      }
      return map;
    }
  }
}
