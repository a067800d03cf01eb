package dev.varve.flink;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * State that moves through checkpoints, rescales and other backends stays that of the heap backend.
 */
class RestoreModelTest {
  @Test
  void nothingIsLostOnAnyWay() throws Exception {
    for (long seed : Seeds.upTo(4)) {
      try (Subtasks<String> subtasks = new Subtasks<>(StringSerializer.INSTANCE, Operator.GROUPS)) {
        play(subtasks, seed);
      } catch (Exception | AssertionError e) {
        throw new AssertionError("Replay with -Dvarve.test.seed=" + seed, e);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ROCKSDB", "HEAP"})
  void aSavepointMovesBothWays(Backend other) throws Exception {
    try (Subtasks<String> subtasks = new Subtasks<>(StringSerializer.INSTANCE, Operator.GROUPS)) {
      Operator model = new Operator(subtasks, Backend.HEAP, 1, List.of());
      List<KeyedStateHandle> state = List.of();
      for (Backend backend : List.of(other, Backend.VARVE, other, Backend.VARVE)) {
        Operator operator = new Operator(subtasks, backend, state.size() % 3 + 1, state);
        operator.write(state.size(), 1500, 70_000);
        model.write(state.size(), 1500, 70_000);
        // RocksDB's backend can list a key of two states twice.
        Stream<String> found = operator.contents().stream();
        assertSame(
            (backend == Backend.ROCKSDB ? found.distinct() : found).toList(), model.contents());
        state = savepointOf(operator);
      }
    }
  }

  private static void play(Subtasks<String> subtasks, long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int longKeyChars = List.of(4080, 4090, 70_000).get(random.nextInt(3));
    Operator model = new Operator(subtasks, Backend.HEAP, 1, List.of());
    SharedStateRegistry registry = new SharedStateRegistryImpl();
    List<KeyedStateHandle> state = List.of();
    for (int round = 1; round <= 7; round++) {
      Operator operator = new Operator(subtasks, Backend.VARVE, random.nextInt(1, 5), state);
      long writes = random.nextLong();
      int count = random.nextInt(4) == 0 ? 3 : 4000;
      operator.write(writes, count, longKeyChars);
      model.write(writes, count, longKeyChars);
      long time = random.nextInt(100);
      assertThat(operator.fire(time)).isEqualTo(model.fire(time));
      assertSame(operator.contents(), model.contents());
      state = new ArrayList<>();
      for (var backend : operator.backends) {
        state.add(Subtasks.checkpoint(backend, round));
        state.getLast().registerSharedStates(registry, round);
      }
      state = random.nextInt(5) == 0 ? savepointOf(operator) : state;
      for (var backend : operator.backends) {
        subtasks.dispose(backend);
      }
    }
  }

  private static List<KeyedStateHandle> savepointOf(Operator operator) throws Exception {
    List<KeyedStateHandle> state = new ArrayList<>();
    for (var backend : operator.backends) {
      state.add(Subtasks.savepoint(backend));
    }
    return state;
  }

  /** The lists are too long to print whole. */
  private static void assertSame(List<String> found, List<String> expected) {
    assertThat(found).filteredOn(not(Set.copyOf(expected)::contains)).as("not expected").isEmpty();
    assertThat(expected).filteredOn(not(Set.copyOf(found)::contains)).as("missing").isEmpty();
    assertThat(found).hasSameSizeAs(expected);
  }
}
