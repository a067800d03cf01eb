package dev.varve.streams.differential;

import static org.apache.kafka.streams.kstream.EmitStrategy.onWindowClose;
import static org.apache.kafka.streams.kstream.EmitStrategy.onWindowUpdate;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;

/** The topologies. */
enum Shape {
  AGGREGATIONS(1),
  COGROUP(2),
  WINDOWED_COGROUPS(2),
  TABLE_AGGREGATION(1),
  TUMBLING(1),
  TUMBLING_ON_CLOSE(1),
  HOPPING(1),
  HOPPING_ON_CLOSE(1),
  SLIDING(1),
  SLIDING_ON_CLOSE(1),
  SESSION(1),
  SESSION_ON_CLOSE(1),
  SUPPRESS(1),
  INNER_JOIN(2),
  LEFT_JOIN(2),
  OUTER_JOIN(2),
  SELF_JOIN(1),
  STREAM_TABLE_JOINS(2),
  TABLE_JOINS(2),
  FOREIGN_KEY_JOIN(2),
  GLOBAL_TABLE_JOINS(2),
  KEY_VALUE_PROCESSOR(1),
  WINDOW_PROCESSOR(1),
  DUPLICATES_PROCESSOR(1),
  SESSION_PROCESSOR(1);

  static final String LEFT = "left";
  static final String RIGHT = "right";
  static final String OUTPUT = "output";

  /** Stores whose names start so have strings for keys, and are queried. */
  static final String QUERIED = "queried-";

  @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
  final List<String> topics;

  Shape(int inputs) {
    topics = inputs == 1 ? List.of(LEFT) : List.of(LEFT, RIGHT);
  }

  Topology build(Engine engine, Settings settings, List<String> keys) {
    StreamsBuilder builder = new StreamsBuilder();
    Operators dsl = new Operators(builder, settings);
    Processors api = new Processors(builder, engine, settings, keys);
    switch (this) {
      case AGGREGATIONS -> dsl.aggregations();
      case COGROUP -> dsl.cogroup();
      case WINDOWED_COGROUPS -> dsl.windowedCogroups();
      case TABLE_AGGREGATION -> dsl.tableAggregation();
      case TUMBLING -> dsl.tumbling(onWindowUpdate());
      case TUMBLING_ON_CLOSE -> dsl.rollUp(dsl.tumbling(onWindowClose()));
      case HOPPING -> dsl.rollUp(dsl.hopping(onWindowUpdate()));
      case HOPPING_ON_CLOSE -> dsl.rollUp(dsl.hopping(onWindowClose()));
      case SLIDING -> dsl.sliding(onWindowUpdate());
      case SLIDING_ON_CLOSE -> dsl.rollUp(dsl.sliding(onWindowClose()));
      case SESSION -> dsl.rollUp(dsl.session(onWindowUpdate()));
      case SESSION_ON_CLOSE -> dsl.rollUp(dsl.session(onWindowClose()));
      case SUPPRESS -> dsl.suppress();
      case INNER_JOIN -> dsl.innerJoin();
      case LEFT_JOIN -> dsl.leftJoin();
      case OUTER_JOIN -> dsl.outerJoin();
      case SELF_JOIN -> dsl.selfJoin();
      case STREAM_TABLE_JOINS -> dsl.streamTableJoins();
      case TABLE_JOINS -> dsl.tableJoins();
      case FOREIGN_KEY_JOIN -> dsl.foreignKeyJoin(keys);
      case GLOBAL_TABLE_JOINS -> dsl.globalTableJoins();
      case KEY_VALUE_PROCESSOR -> api.keyValues();
      case WINDOW_PROCESSOR -> api.windows(false);
      case DUPLICATES_PROCESSOR -> api.windows(true);
      case SESSION_PROCESSOR -> api.sessions();
    }
    return builder.build(settings.config(engine));
  }
}
