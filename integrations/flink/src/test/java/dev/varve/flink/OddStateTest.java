package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Range;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OddStateTest {
  private static final StringSerializer TEXT = StringSerializer.INSTANCE;
  private static final BytePrimitiveArraySerializer BYTES = BytePrimitiveArraySerializer.INSTANCE;

  private final Subtasks<String> subtasks = new Subtasks<>(TEXT, 1);

  @AfterEach
  void close() throws Exception {
    subtasks.close();
  }

  @Test
  void rowsLargerThanTheMemtablesAreWrittenAndRestored() throws Exception {
    byte[] large = new byte[(int) Subtasks.MANAGED_BYTES * 2 / 3];
    new SplittableRandom(1).nextBytes(large);
    byte[] small = {1};
    var backend = subtasks.open(Backend.VARVE);
    backend.setCurrentKey("key");
    Subtasks.state(backend, new ValueStateDescriptor<>("value", BYTES)).update(large);
    for (byte[] element : List.of(small, large, small)) {
      Subtasks.state(backend, new ListStateDescriptor<>("list", BYTES)).add(element);
    }

    backend = subtasks.open(Backend.VARVE, Subtasks.savepoint(backend));
    backend.setCurrentKey("key");
    assertThat(Subtasks.state(backend, withTtl(new ValueStateDescriptor<>("value", BYTES))).value())
        .matches(it -> Arrays.equals(it, large));
    assertThat(Subtasks.state(backend, withTtl(new ListStateDescriptor<>("list", BYTES))).get())
        .extracting(Arrays::hashCode)
        .containsExactly(Arrays.hashCode(small), Arrays.hashCode(large), Arrays.hashCode(small));
    subtasks.now.addAndGet(Duration.ofDays(1).toMillis());
    assertThat(Subtasks.storeOf(backend).keyspace("state:value").count(Range.all())).isZero();
  }

  @Test
  void aNullInAMapOutlastsANewTtlOrIsRefused() throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    backend.setCurrentKey("key");
    Subtasks.state(backend, new MapStateDescriptor<>("texts", TEXT, TEXT)).put("null", null);
    var numbers = new MapStateDescriptor<>("numbers", TEXT, IntSerializer.INSTANCE);
    Subtasks.state(backend, numbers).put("null", null);

    var restored = subtasks.open(Backend.VARVE, Subtasks.checkpoint(backend, 1));
    restored.setCurrentKey("key");
    assertThat(
            Subtasks.state(restored, withTtl(new MapStateDescriptor<>("texts", TEXT, TEXT))).keys())
        .containsExactly("null");
    assertThatThrownBy(() ->
            Subtasks.state(
                restored,
                withTtl(new MapStateDescriptor<>("numbers", TEXT, IntSerializer.INSTANCE))))
        .hasStackTraceContaining("The map numbers has a null");
  }

  @Test
  void aWalkOfAMapSkipsTheTablesThatLackIt() throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    var descriptor = new MapStateDescriptor<>("map", TEXT, TEXT);
    List<String> keys = List.of("a long key", "short", "the longest key", "x");
    for (String key : keys) {
      backend.setCurrentKey(key);
      Subtasks.state(backend, descriptor).put("of", key);
      Subtasks.storeOf(backend).flush();
    }

    for (String key : keys) {
      backend.setCurrentKey(key);
      assertThat(Subtasks.state(backend, descriptor).values()).containsExactly(key);
    }
    assertThat(Subtasks.storeOf(backend).keyspace("state:map").options().prefixFilterBytes())
        .as("the key group, the shortest key and the namespace")
        .isEqualTo(4);
  }

  private static <D extends StateDescriptor<?, ?>> D withTtl(D descriptor) {
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofHours(1)).build());
    return descriptor;
  }
}
