package dev.varve.streams.differential;

import static dev.varve.streams.differential.Shape.LEFT;
import static dev.varve.streams.differential.Shape.RIGHT;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.CogroupedKStream;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KGroupedTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;

/** Adds the stateful operators of the DSL to a topology. */
record Operators(StreamsBuilder builder, Settings settings) {
  void aggregations() {
    KGroupedStream<String, String> groups = stream(LEFT).groupByKey();
    output("count", groups.count(store("count")));
    output("reduce", groups.reduce(Operators::mix, store("reduce")));
    output("aggregate", groups.aggregate(() -> "", Operators::fold, store("aggregate")));
  }

  void cogroup() {
    output("cogroup", cogrouped().aggregate(() -> "", store("cogroup")));
  }

  void windowedCogroups() {
    CogroupedKStream<String, String> both = cogrouped();
    output("tumbling", both.windowedBy(timeWindows()).aggregate(() -> "", retained("tumbling")));
    output("sliding", both.windowedBy(slidingWindows()).aggregate(() -> "", slidingStore()));
    output(
        "session",
        both.windowedBy(sessionWindows())
            .aggregate(() -> "", Operators::fold, retained("session")));
  }

  void tableAggregation() {
    KGroupedTable<String, String> groups =
        table(LEFT)
            .groupBy(
                (_, value) -> KeyValue.pair("a".repeat(Math.floorMod(value.hashCode(), 3)), value));
    output("count", groups.count(store("count")));
    output("reduce", groups.reduce(Operators::mix, (sum, old) -> mix(old, sum), store("reduce")));
  }

  KTable<Windowed<String>, Long> tumbling(EmitStrategy emit) {
    return output(
        "tumbling",
        stream(LEFT)
            .groupByKey()
            .windowedBy(timeWindows())
            .emitStrategy(emit)
            .count(retained("tumbling")));
  }

  KTable<Windowed<String>, String> hopping(EmitStrategy emit) {
    return output(
        "hopping",
        stream(LEFT)
            .groupByKey()
            .windowedBy(timeWindows().advanceBy(Duration.ofSeconds(7)))
            .emitStrategy(emit)
            .reduce(Operators::mix, retained("hopping")));
  }

  KTable<Windowed<String>, String> sliding(EmitStrategy emit) {
    return output(
        "sliding",
        stream(LEFT)
            .groupByKey()
            .windowedBy(slidingWindows())
            .emitStrategy(emit)
            .aggregate(() -> "", Operators::fold, slidingStore()));
  }

  KTable<Windowed<String>, String> session(EmitStrategy emit) {
    return output(
        "session",
        stream(LEFT)
            .groupByKey()
            .windowedBy(sessionWindows())
            .emitStrategy(emit)
            .aggregate(() -> "", Operators::fold, Operators::fold, retained("session")));
  }

  /** A second window drops as late what the first emits out of order. */
  void rollUp(KTable<Windowed<String>, ?> windows) {
    output(
        "roll-up",
        windows
            .toStream()
            .map((_, _) -> KeyValue.pair("all", ""))
            .groupByKey()
            .windowedBy(timeWindows())
            .count(retained("roll-up")));
  }

  void suppress() {
    // The buffer cannot derive a serde for windows from the default one.
    KGroupedStream<String, String> groups = stream(LEFT).groupByKey(Grouped.keySerde(new Latin1()));
    output(
        "closed",
        groups
            .windowedBy(timeWindows())
            .count(retained("closed"))
            .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
    output(
        "limited",
        groups
            .reduce(Operators::mix, store("limited"))
            .suppress(
                Suppressed.untilTimeLimit(settings.size(), Suppressed.BufferConfig.maxRecords(3))));
  }

  void innerJoin() {
    output("inner", stream(LEFT).join(stream(RIGHT), Operators::pair, joinWindows(), joined()));
  }

  void leftJoin() {
    output("left", stream(LEFT).leftJoin(stream(RIGHT), Operators::pair, joinWindows(), joined()));
  }

  void outerJoin() {
    output(
        "outer", stream(LEFT).outerJoin(stream(RIGHT), Operators::pair, joinWindows(), joined()));
  }

  void selfJoin() {
    KStream<String, String> left = stream(LEFT);
    output("self", left.join(left, Operators::pair, joinWindows(), joined()));
  }

  void streamTableJoins() {
    KStream<String, String> left = stream(LEFT);
    KTable<String, String> right = table(RIGHT);
    output("inner", left.join(right, Operators::pair));
    output("left", left.leftJoin(right, Operators::pair));
  }

  void tableJoins() {
    KTable<String, String> left = table(LEFT);
    KTable<String, String> right = table(RIGHT);
    output("inner", left.join(right, Operators::pair));
    output("left", left.leftJoin(right, Operators::pair));
    output("outer", left.outerJoin(right, Operators::pair, store("outer")));
  }

  void foreignKeyJoin(List<String> keys) {
    KTable<String, String> left = table(LEFT);
    KTable<String, String> right = table(RIGHT);
    output(
        "inner", left.join(right, value -> keyFor(value, keys), Operators::pair, store("inner")));
    output("left", left.leftJoin(right, value -> keyFor(value, keys), Operators::pair));
  }

  void globalTableJoins() {
    KStream<String, String> left = stream(LEFT);
    GlobalKTable<String, String> right = builder.globalTable(RIGHT, store(RIGHT));
    output("inner", left.join(right, (key, _) -> key, Operators::pair));
    output("left", left.leftJoin(right, (key, _) -> key, Operators::pair));
  }

  private KStream<String, String> stream(String topic) {
    return builder.stream(topic);
  }

  private KTable<String, String> table(String topic) {
    return builder.table(topic, store(topic));
  }

  private CogroupedKStream<String, String> cogrouped() {
    return stream(LEFT)
        .groupByKey()
        .<String>cogroup(Operators::fold)
        .cogroup(stream(RIGHT).groupByKey(), (_, value, sum) -> mix(value, sum));
  }

  private TimeWindows timeWindows() {
    return TimeWindows.ofSizeAndGrace(settings.size(), settings.grace());
  }

  private SlidingWindows slidingWindows() {
    return SlidingWindows.ofTimeDifferenceAndGrace(settings.size(), settings.grace());
  }

  private SessionWindows sessionWindows() {
    return SessionWindows.ofInactivityGapAndGrace(settings.size(), settings.grace());
  }

  /** A join has no retention but its window and grace. */
  private JoinWindows joinWindows() {
    return JoinWindows.ofTimeDifferenceAndGrace(
        settings.size(), settings.grace().plus(settings.slack()));
  }

  private static StreamJoined<String, String, String> joined() {
    return StreamJoined.as(Shape.QUERIED + "join");
  }

  private static <V, S extends StateStore> Materialized<String, V, S> store(String name) {
    return Materialized.as(Shape.QUERIED + name);
  }

  private <V, S extends StateStore> Materialized<String, V, S> retained(String name) {
    return Operators.<V, S>store(name).withRetention(settings.retention());
  }

  private <S extends StateStore> Materialized<String, String, S> slidingStore() {
    return Operators.<String, S>store("sliding")
        .withRetention(settings.retention().plus(settings.size()));
  }

  private static <K, V> KTable<K, V> output(String name, KTable<K, V> table) {
    output(name, table.toStream());
    return table;
  }

  private static void output(String name, KStream<?, ?> stream) {
    stream
        .map((key, value) -> KeyValue.pair(name + " " + Text.of(key), Text.of(value)))
        .to(Shape.OUTPUT);
  }

  private static String keyFor(String value, List<String> keys) {
    return keys.get(Math.floorMod(value.hashCode(), keys.size()));
  }

  private static String pair(String left, String right) {
    return left + "+" + right;
  }

  private static String fold(String key, String value, String sum) {
    return mix(sum, value);
  }

  /** Stays short, and depends on every value and on their order. */
  private static String mix(String sum, String value) {
    return Integer.toHexString(pair(sum, value).hashCode());
  }
}
