package dev.varve.flink;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * One job with windows, sessions, joins, top-N, deduplication and timers, in DataStream and in SQL.
 * At its end it writes all that they gave, less what they took back, as sorted lines.
 *
 * <p>Files in its folder steer it, so that it can run in another JVM. The source fails once at an
 * event if {@code fail-N} exists. If {@code hold-N} does, it stops there and creates {@code held}.
 */
@SuppressWarnings("SameNameButDifferent") // Each of Flink's functions has a Context.
final class SeededJob {
  static final int EVENTS = 4000;

  /** The source waits for a checkpoint after so many events. */
  static final int STRETCH = 500;

  private static final int MAX_DELAY_MILLIS = 300;

  private static final List<String> QUERIES =
      List.of(
          "SELECT k, window_start, SUM(v), COUNT(DISTINCT v) FROM HOP(TABLE e, DESCRIPTOR(t), INTERVAL '2' SECOND, INTERVAL '6' SECOND) GROUP BY k, window_start, window_end",
          "SELECT k, window_start, window_end, COUNT(*) FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(t), INTERVAL '1' SECOND) GROUP BY k, window_start, window_end",
          "SELECT a.id, b.id FROM (SELECT * FROM e WHERE v < 9) a LEFT JOIN (SELECT * FROM e WHERE v > 90) b ON a.k = b.k",
          "SELECT k, id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC, id) n FROM e) WHERE n <= 3",
          "SELECT k, v, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, v ORDER BY t DESC) n FROM e) WHERE n = 1");

  private SeededJob() {}

  static Path output(Path folder) {
    return folder.resolve("output");
  }

  /** Flink takes no canonical savepoint of an operator with asynchronous state, on any backend. */
  static StreamExecutionEnvironment build(
      StreamExecutionEnvironment environment, long seed, Path folder, boolean hasAsyncState) {
    DataStream<Row> events =
        environment.addSource(
            new Source(seed, folder.toString()),
            Types.ROW_NAMED(new String[] {"id", "k", "v"}, Types.LONG, Types.STRING, Types.INT));
    KeyedStream<Row, String> byKey = events.keyBy(SeededJob::keyOf);
    DataStream<String> all =
        byKey
            .window(EventTimeSessionWindows.withGap(Duration.ofMillis(700)))
            .<String>apply(
                (key, window, rows, out) ->
                    out.collect(
                        "+session "
                            + key
                            + window
                            + StreamSupport.stream(rows.spliterator(), false)
                                .map(Row::toString)
                                .sorted()
                                .toList()),
                Types.STRING)
            .union(
                byKey
                    .window(
                        SlidingEventTimeWindows.of(Duration.ofSeconds(9), Duration.ofSeconds(3)))
                    .reduce((a, b) -> valueOf(a) >= valueOf(b) ? a : b)
                    .map(row -> "+window " + row),
                byKey
                    .intervalJoin(byKey)
                    .between(Duration.ofMillis(1), Duration.ofMillis(900))
                    .process(new Pairs()),
                byKey.process(new FirstSeen()));
    if (hasAsyncState) {
      all = all.union(events.keyBy(SeededJob::keyOf).enableAsyncState().process(new AsyncSum()));
    }

    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    tables.createTemporaryView(
        "e",
        events,
        Schema.newBuilder()
            .columnByMetadata("t", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
            .watermark("t", "SOURCE_WATERMARK()")
            .build());
    for (String query : QUERIES) {
      String label = "sql" + QUERIES.indexOf(query) + " ";
      // A row prints as +I[...], -U[...] and so on.
      all =
          all.union(
              tables
                  .toChangelogStream(tables.sqlQuery(query))
                  .map(row -> row.toString().charAt(0) + label + row.toString().substring(2)));
    }
    all.addSink(new Sink(output(folder).toString())).setParallelism(1);
    return environment;
  }

  private static String keyOf(Row row) {
    return row.getFieldAs(1);
  }

  private static int valueOf(Row row) {
    return row.getFieldAs(2);
  }

  private static final class Source extends Events<Row> implements CheckpointListener {
    private static final long serialVersionUID = 1;

    private final long seed;
    private final String folder;
    private final Map<Long, Long> positions = new ConcurrentHashMap<>();
    private volatile long checkpointed;

    Source(long seed, String folder) {
      super(EVENTS);
      this.seed = seed;
      this.folder = folder;
    }

    /** No two events have one time, and none is late, so a restart changes no result. */
    @Override
    void emit(long number, SourceContext<Row> context) {
      SplittableRandom random = new SplittableRandom(seed * EVENTS + number);
      long time = 1_000_000 + 31 * (number - random.nextInt(9)) + number % 31;
      context.collectWithTimestamp(
          Row.of(number, "k" + random.nextInt(40), random.nextInt(100)), time);
      if (number % 10 == 0) {
        context.emitWatermark(new Watermark(1_000_000 + 31 * number - MAX_DELAY_MILLIS));
      }
    }

    @Override
    boolean isReady() throws IOException {
      if (next % STRETCH == 0 && checkpointed < next) {
        return false;
      } else if (Files.deleteIfExists(Path.of(folder, "fail-" + next))) {
        throw new IOException("The test makes the source fail");
      } else if (Files.exists(Path.of(folder, "hold-" + next))) {
        Files.write(Path.of(folder, "held"), new byte[0]);
        return false;
      }
      return true;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      super.snapshotState(context);
      positions.put(context.getCheckpointId(), next);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      checkpointed = Math.max(checkpointed, positions.getOrDefault(checkpointId, 0L));
    }
  }

  private static final class Pairs extends ProcessJoinFunction<Row, Row, String> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(Row left, Row right, Context context, Collector<String> out) {
      out.collect("+pair " + left + right);
    }
  }

  /** Gives the first event with each value, and at the end all values of the key. */
  private static final class FirstSeen extends KeyedProcessFunction<String, Row, String> {
    private static final long serialVersionUID = 1;

    private transient MapState<Integer, Long> seen;

    @Override
    public void open(OpenContext context) {
      var descriptor = new MapStateDescriptor<>("seen", Types.INT, Types.LONG);
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(1)).build());
      seen = getRuntimeContext().getMapState(descriptor);
    }

    @Override
    public void processElement(Row row, Context context, Collector<String> out) throws Exception {
      if (!seen.contains(valueOf(row))) {
        seen.put(valueOf(row), context.timestamp());
        out.collect("+first " + row);
      }
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE - 1);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
      Map<Integer, Long> all = new TreeMap<>();
      seen.entries().forEach(it -> all.put(it.getKey(), it.getValue()));
      out.collect("+seen " + context.getCurrentKey() + all);
    }
  }

  private static final class AsyncSum extends KeyedProcessFunction<String, Row, String> {
    private static final long serialVersionUID = 1;

    private transient org.apache.flink.api.common.state.v2.ValueState<Integer> sum;

    @Override
    public void open(OpenContext context) {
      sum =
          getRuntimeContext()
              .getState(
                  new org.apache.flink.api.common.state.v2.ValueStateDescriptor<>(
                      "sum", Types.INT));
    }

    @Override
    public void processElement(Row row, Context context, Collector<String> out) {
      sum.asyncValue()
          .thenAccept(old -> {
            int total = requireNonNullElse(old, 0) + valueOf(row);
            sum.asyncUpdate(total);
            out.collect("+async " + row + total);
          });
    }
  }

  /** It keeps its lines in operator state, and so counts each exactly once. */
  private static final class Sink extends RichSinkFunction<String> implements CheckpointedFunction {
    private static final long serialVersionUID = 1;

    private final String file;
    private final TreeMap<String, Integer> counts = new TreeMap<>();
    private transient ListState<Map<String, Integer>> stored;

    Sink(String file) {
      this.file = file;
    }

    @Override
    public void invoke(String line, Context context) {
      counts.merge(
          line.substring(1), line.startsWith("-") ? -1 : 1, (a, b) -> a + b == 0 ? null : a + b);
    }

    @Override
    public void finish() throws IOException {
      Files.write(Path.of(file), counts.entrySet().stream().map(Object::toString).toList());
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(
                  new ListStateDescriptor<>("counts", Types.MAP(Types.STRING, Types.INT)));
      stored.get().forEach(counts::putAll);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      stored.update(List.of(counts));
    }
  }
}
