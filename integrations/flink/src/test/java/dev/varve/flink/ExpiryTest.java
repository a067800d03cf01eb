package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.TestableKeyedStateBackend;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Space comes back after a TTL. */
class ExpiryTest {
  private static final Duration TTL = Duration.ofHours(1);
  private static final StringSerializer TEXT = StringSerializer.INSTANCE;
  private static final List<String> KEYS = List.of("short", "x".repeat(70_000));

  private final Subtasks<String> subtasks = new Subtasks<>(TEXT, 2);

  @AfterEach
  void close() throws Exception {
    subtasks.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatNobodyReadsAgainLeavesTheStore(boolean isFromSavepoint) throws Exception {
    var backend = subtasks.open(isFromSavepoint ? Backend.ROCKSDB : Backend.VARVE);
    write(backend, ttl(TTL), "old");
    backend = isFromSavepoint ? subtasks.open(Backend.VARVE, Subtasks.savepoint(backend)) : backend;
    pass(TTL.minusMillis(1));
    assertThat(read(backend, ttl(TTL))).isEqualTo(rowsOf("old", "[old]"));

    pass(Duration.ofMinutes(10));
    Store store = Subtasks.storeOf(backend);
    store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
    assertThat(store.stats().keyspaces()).hasSize(6).allMatch(it -> it.entries() == 0);
  }

  @Test
  void theElementsOfAListGoOneByOne() throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    write(backend, ttl(TTL), "old");
    pass(Duration.ofMinutes(50));
    write(backend, ttl(TTL), "new");
    pass(Duration.ofMinutes(50));
    // A savepoint has what the store has, and without a TTL nothing is hidden.
    assertThat(
            read(
                subtasks.open(Backend.VARVE, Subtasks.savepoint(backend)), StateTtlConfig.DISABLED))
        .isEqualTo(rowsOf("new", "[new]"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLongerTtlKeepsWhatTheOldOneWouldHaveDropped(boolean isUsedLate) throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    write(backend, ttl(TTL), "old");
    KeyedStateHandle state = Subtasks.checkpoint(backend, 1);
    pass(Duration.ofDays(2));

    var restored = subtasks.open(Backend.VARVE, state);
    if (isUsedLate) {
      Subtasks.checkpoint(restored, 2);
    }
    Store store = Subtasks.storeOf(restored);
    store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
    assertThat(read(restored, ttl(Duration.ofDays(3)))).isEqualTo(rowsOf("old", "[old]"));
    pass(Duration.ofDays(2));
    assertThat(store.keyspace("state:value").count(Range.all())).isZero();
  }

  @Test
  void withoutCleanupInTheBackgroundExpiredStateStays() throws Exception {
    StateTtlConfig config =
        StateTtlConfig.newBuilder(TTL)
            .returnExpiredIfNotCleanedUp()
            .disableCleanupInBackground()
            .build();
    var backend = subtasks.open(Backend.VARVE);
    write(backend, config, "old");
    pass(Duration.ofDays(1));
    assertThat(read(backend, config)).isEqualTo(rowsOf("old", "[old]"));
  }

  @Test
  void aSavepointCanLeaveOutWhatHasJustExpired() throws Exception {
    StateTtlConfig config = StateTtlConfig.newBuilder(TTL).cleanupFullSnapshot().build();
    var backend = subtasks.open(Backend.VARVE);
    write(backend, config, "old");
    pass(TTL);
    assertThat(((TestableKeyedStateBackend<?>) backend).numKeyValueStateEntries()).isEqualTo(6);
    assertThat(
            ((TestableKeyedStateBackend<?>)
                    subtasks.open(Backend.VARVE, Subtasks.savepoint(backend)))
                .numKeyValueStateEntries())
        .isZero();
    write(backend, config, "new");
    assertThat(
            read(
                subtasks.open(Backend.VARVE, Subtasks.savepoint(backend)), StateTtlConfig.DISABLED))
        .isEqualTo(rowsOf("new", "[new]"));
  }

  private void pass(Duration time) {
    subtasks.now.addAndGet(time.toMillis());
  }

  private static StateTtlConfig ttl(Duration ttl) {
    return StateTtlConfig.newBuilder(ttl).build();
  }

  private static List<String> rowsOf(String value, String list) {
    return List.of(value, list, value, value, list, value);
  }

  private static void write(
      CheckpointableKeyedStateBackend<String> backend, StateTtlConfig config, String text)
      throws Exception {
    for (String key : KEYS) {
      backend.setCurrentKey(key);
      state(backend, new ValueStateDescriptor<>("value", TEXT), config).update(text);
      state(backend, new ListStateDescriptor<>("list", TEXT), config).add(text);
      state(backend, new MapStateDescriptor<>("map", TEXT, TEXT), config).put(key, text);
    }
  }

  private static List<String> read(
      CheckpointableKeyedStateBackend<String> backend, StateTtlConfig config) throws Exception {
    List<String> found = new ArrayList<>();
    for (String key : KEYS) {
      backend.setCurrentKey(key);
      found.add(state(backend, new ValueStateDescriptor<>("value", TEXT), config).value());
      List<String> elements = new ArrayList<>();
      state(backend, new ListStateDescriptor<>("list", TEXT), config).get().forEach(elements::add);
      found.add(elements.toString());
      state(backend, new MapStateDescriptor<>("map", TEXT, TEXT), config)
          .values()
          .forEach(found::add);
    }
    return found;
  }

  private static <S extends State> S state(
      CheckpointableKeyedStateBackend<String> backend,
      StateDescriptor<S, ?> descriptor,
      StateTtlConfig config)
      throws Exception {
    if (config.isEnabled()) {
      descriptor.enableTimeToLive(config);
    }
    return Subtasks.state(backend, descriptor);
  }
}
