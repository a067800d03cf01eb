package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.AppendingState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;

/** Every kind of state, and timers, over the subtasks of one operator. */
final class Operator {
  static final int GROUPS = 12;

  private static final StringSerializer TEXT = StringSerializer.INSTANCE;
  private static final List<String> NAMESPACES = List.of("", "a", "ab");

  private final ValueStateDescriptor<String> value = new ValueStateDescriptor<>("value", TEXT);
  private final ListStateDescriptor<String> list = new ListStateDescriptor<>("list", TEXT);
  private final MapStateDescriptor<String, String> map =
      new MapStateDescriptor<>("map", TEXT, TEXT);
  private final ReducingStateDescriptor<String> longest =
      new ReducingStateDescriptor<>("r".repeat(2000), (a, b) -> a.compareTo(b) > 0 ? a : b, TEXT);
  private final MapStateDescriptor<String, String> expiring =
      new MapStateDescriptor<>("expiring", TEXT, TEXT);

  final List<CheckpointableKeyedStateBackend<String>> backends = new ArrayList<>();
  private final List<KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<String, String>>>
      timers = new ArrayList<>();

  Operator(
      Subtasks<String> subtasks, Backend backend, int parallelism, List<KeyedStateHandle> state)
      throws Exception {
    expiring.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(1)).build());
    for (int i = 0; i < parallelism; i++) {
      backends.add(
          subtasks.open(
              backend,
              KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(GROUPS, parallelism, i),
              state));
      timers.add(backends.getLast().create("timers", new TimerSerializer<>(TEXT, TEXT)));
      for (StateDescriptor<?, ?> descriptor : descriptors()) {
        backends.getLast().getPartitionedState("", TEXT, descriptor);
      }
    }
  }

  /** Some keys are above the store's limit, and differ only at their ends. */
  void write(long seed, int count, int longKeyChars) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    for (int step = 0; step < count; step++) {
      String key = text(random, 40, longKeyChars);
      String mapKey = text(random, random.nextBoolean() ? 5 : 500, longKeyChars);
      String text = "v," + random.nextInt(1000);
      String namespace = NAMESPACES.get(random.nextInt(NAMESPACES.size()));
      int subtask =
          KeyGroupRangeAssignment.assignKeyToParallelOperator(key, GROUPS, backends.size());
      CheckpointableKeyedStateBackend<String> backend = backends.get(subtask);
      backend.setCurrentKey(key);
      var timer = new TimerHeapInternalTimer<>(random.nextLong(-5, 300), key, namespace);
      switch (random.nextInt(16)) {
        case 0 -> backend.getPartitionedState(namespace, TEXT, value).update(text);
        case 1, 2 -> backend.getPartitionedState(namespace, TEXT, list).add(text);
        case 3, 4, 5 ->
            backend
                .getPartitionedState(namespace, TEXT, map)
                .put(mapKey, random.nextInt(9) == 0 ? null : text);
        case 6 -> backend.getPartitionedState(namespace, TEXT, map).remove(mapKey);
        case 7 -> backend.getPartitionedState(namespace, TEXT, longest).add(text);
        case 8 -> backend.getPartitionedState(namespace, TEXT, expiring).put(mapKey, text);
        case 9 ->
            backend
                .getPartitionedState(namespace, TEXT, descriptors().get(random.nextInt(5)))
                .clear();
        case 10 -> {
          @SuppressWarnings("unchecked")
          var merging =
              (InternalMergingState<String, String, ?, ?, ?>)
                  backend.getPartitionedState(
                      namespace, TEXT, descriptors().get(random.nextBoolean() ? 1 : 3));
          merging.mergeNamespaces("", List.of("a", "ab"));
        }
        case 11 -> timers.get(subtask).remove(timer);
        default -> timers.get(subtask).add(timer);
      }
    }
  }

  /**
   * Polls the timers up to a time, and returns them sorted, since those of one time have no order.
   */
  List<String> fire(long time) {
    List<String> fired = new ArrayList<>();
    for (var queue : timers) {
      for (long last = Long.MIN_VALUE; !queue.isEmpty() && queue.peek().getTimestamp() <= time; ) {
        assertThat(queue.peek().getTimestamp()).isGreaterThanOrEqualTo(last);
        last = queue.peek().getTimestamp();
        fired.add(brief(queue.poll().toString()));
      }
    }
    return fired.stream().sorted().toList();
  }

  /** A sorted line for each row and timer. */
  List<String> contents() throws Exception {
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < backends.size(); i++) {
      CheckpointableKeyedStateBackend<String> backend = backends.get(i);
      for (StateDescriptor<?, ?> descriptor : descriptors()) {
        for (Tuple2<String, String> owner :
            backend.<String>getKeysAndNamespaces(descriptor.getName()).toList()) {
          backend.setCurrentKey(owner.f0);
          Object content =
              switch (backend.getPartitionedState(owner.f1, TEXT, descriptor)) {
                case ValueState<?> state -> state.value();
                case MapState<?, ?> state ->
                    StreamSupport.stream(state.entries().spliterator(), false)
                        .map(it -> brief(it.getKey() + "=" + it.getValue()))
                        .sorted()
                        .toList();
                case Object state -> ((AppendingState<?, ?>) state).get();
              };
          lines.add(brief(descriptor.getName() + " " + owner + " ") + content);
        }
      }
      backend.getKeys(List.of("value", "map"), "a").forEach(key -> lines.add(brief("key " + key)));
      try (var all = timers.get(i).iterator()) {
        all.forEachRemaining(timer -> lines.add(brief(timer.toString())));
      }
    }
    return lines.stream().sorted().toList();
  }

  private List<StateDescriptor<?, ?>> descriptors() {
    return List.of(value, list, map, longest, expiring);
  }

  private static String text(SplittableRandom random, int bound, int longChars) {
    return random.nextInt(30) == 0
        ? "x".repeat(longChars) + random.nextInt(3)
        : "k" + random.nextInt(bound);
  }

  private static String brief(String line) {
    return Pattern.compile("x{9,}+|r{9,}+")
        .matcher(line)
        .replaceAll(run -> "<" + run.group().length() + ">");
  }
}
