package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** One query on one backend, in a JVM of its own. It prints its figures on a line. */
final class NexmarkRun {
  static final String MARK = "figures ";

  private static final long EVENTS = Long.getLong("events", 3_000_000);

  /** On few cores the JIT compiler takes one of them for that long, and half of one for longer. */
  private static final long WARM_UP_EVENTS = EVENTS / 3;

  private static final int MANAGED_MIB = Integer.getInteger("managedMib", 64);
  private static final Duration INTERVAL = Duration.ofSeconds(10);

  /** An event takes a millisecond, so the stream fills about two windows. */
  private static final String WINDOW =
      "TUMBLE(TABLE bid, DESCRIPTOR(t), INTERVAL '%d' SECOND(9))".formatted(EVENTS / 1900);

  /** Nexmark's queries of these numbers. */
  static final Map<String, String> QUERIES =
      new TreeMap<>(
          Map.of(
              "q07",
              """
              SELECT b.auction, b.price, b.bidder, b.extra FROM %1$s b
              JOIN (SELECT window_start, window_end, MAX(price) top FROM %1$s GROUP BY window_start, window_end) m
              ON b.price = m.top AND b.window_start = m.window_start AND b.window_end = m.window_end\
              """
                  .formatted(WINDOW),
              "q09",
              """
              SELECT * FROM (
                SELECT a.id, a.extra item, b.bidder, b.price, b.extra,
                  ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.id) n
                FROM (SELECT id, extra FROM auction) a JOIN (SELECT id, auction, bidder, price, extra FROM bid) b ON a.id = b.auction)
              WHERE n <= 1\
              """,
              "q18",
              """
              SELECT auction, bidder, price, extra FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY t DESC) n FROM bid)
              WHERE n <= 1\
              """,
              "q19",
              """
              SELECT auction, bidder, price, extra, n FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) n FROM bid)
              WHERE n <= 10\
              """,
              "q20",
              """
              SELECT b.auction, b.bidder, b.price, b.extra, a.extra item
              FROM (SELECT auction, bidder, price, extra FROM bid) b JOIN (SELECT id, extra FROM auction) a ON b.auction = a.id\
              """));

  private static final AtomicLong STARTED_AT = new AtomicLong();
  private static final CountDownLatch EMITTED = new CountDownLatch(1);

  private final Backend backend;
  private final String query;
  private final Path checkpoints;
  private final MiniCluster cluster;

  private NexmarkRun(Backend backend, String query, Path checkpoints, MiniCluster cluster) {
    this.backend = backend;
    this.query = query;
    this.checkpoints = checkpoints;
    this.cluster = cluster;
  }

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[2]);
    try (MiniCluster cluster = Clusters.start(Clusters.configuration(folder), 2, MANAGED_MIB)) {
      var run =
          new NexmarkRun(
              Backend.valueOf(args[0]),
              QUERIES.get(args[1]),
              folder.resolve("checkpoints"),
              cluster);
      System.out.println(MARK + run.measure());
    }
  }

  /** The time ends with a checkpoint after the last event, which all operators have then seen. */
  private String measure() throws Exception {
    JobID job = submit(1, null);
    while (!EMITTED.await(1, TimeUnit.SECONDS)) {
      assertThat(cluster.getJobStatus(job).get().isTerminalState()).isFalse();
    }
    cluster.triggerCheckpoint(job).get();
    double seconds = (System.nanoTime() - STARTED_AT.get()) / 1e9;
    String status = Files.readString(Path.of("/proc/self/status"));
    long peakKib = Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s+(\\d+).*", "$1"));
    var stats = cluster.getExecutionGraph(job).get().getCheckpointStatsSnapshot();
    var all = stats.getSummaryStats();
    String last = end(job);

    long[] restoreMillis = new long[3];
    int[] parallelisms = {1, 2, 1};
    for (int i = 0; i < parallelisms.length; i++) {
      job = submit(parallelisms[i], last);
      restoreMillis[i] = awaitRestore(job);
      cluster.triggerCheckpoint(job).get();
      last = end(job);
    }
    return "%.0f %.0f %d %.0f %d %d %d %d"
        .formatted(
            (EVENTS - WARM_UP_EVENTS) / seconds,
            stats.getHistory().getLatestCompletedCheckpoint().getStateSize() / 1e6,
            all.getEndToEndDurationStats().getAverage(),
            all.getCheckpointedSize().getSum() / 1e6,
            restoreMillis[0],
            restoreMillis[1],
            restoreMillis[2],
            peakKib / 1024);
  }

  private String end(JobID job) throws Exception {
    cluster.cancelJob(job).get();
    cluster.requestJobResult(job).get();
    return Clusters.lastCheckpoint(checkpoints, job).toUri().toString();
  }

  /** Returns how long the slowest task took to open its state. */
  private long awaitRestore(JobID job) throws Exception {
    long[] longest = {0};
    Clusters.await(() -> {
      assertThat(cluster.getJobStatus(job).get().isTerminalState()).isFalse();
      longest[0] = -1;
      for (var task : cluster.getExecutionGraph(job).get().getAllExecutionVertices()) {
        if (task.getExecutionState() != ExecutionState.RUNNING) {
          return false;
        }
        longest[0] =
            Math.max(
                longest[0],
                task.getStateTimestamp(ExecutionState.RUNNING)
                    - task.getStateTimestamp(ExecutionState.INITIALIZING));
      }
      return longest[0] >= 0;
    });
    return longest[0];
  }

  private JobID submit(int parallelism, String from) throws Exception {
    Configuration config =
        Clusters.job(backend, checkpoints, INTERVAL, parallelism)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
            .set(PipelineOptions.OBJECT_REUSE, true);
    if (from != null) {
      config.set(StateRecoveryOptions.SAVEPOINT_PATH, from);
    }

    // Flink's defaults have Snappy, no filters, and indexes too large for the cache's shards.
    config.setString("state.backend.rocksdb.use-bloom-filter", "true");
    config.setString("state.backend.rocksdb.memory.partitioned-index-filters", "true");
    config.setString("state.backend.rocksdb.compression.per.level", "LZ4_COMPRESSION");
    config.setString("state.backend.rocksdb.compaction.level.use-dynamic-size", "true");
    config.setString("state.backend.rocksdb.use-ingest-db-restore-mode", "true");
    config.setString("state.backend.rocksdb.rescaling.use-delete-files-in-range", "true");

    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(config);
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    var type =
        DataTypes.ROW(
            DataTypes.FIELD("id", DataTypes.BIGINT()),
            DataTypes.FIELD("auction", DataTypes.BIGINT()),
            DataTypes.FIELD("bidder", DataTypes.BIGINT()),
            DataTypes.FIELD("price", DataTypes.BIGINT()),
            DataTypes.FIELD("extra", DataTypes.STRING()));
    tables.createTemporaryView(
        "events",
        environment.addSource(new Auctions(), InternalTypeInfo.of((RowType) type.getLogicalType())),
        Schema.newBuilder()
            .columnByMetadata("t", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
            .watermark("t", "SOURCE_WATERMARK()")
            .build());
    tables.executeSql("CREATE TEMPORARY VIEW auction AS SELECT * FROM events WHERE auction < 0");
    tables.executeSql("CREATE TEMPORARY VIEW bid AS SELECT * FROM events WHERE auction >= 0");
    tables
        .createStatementSet()
        .addInsert(TableDescriptor.forConnector("blackhole").build(), tables.sqlQuery(query))
        .attachAsDataStream();
    return cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID();
  }

  /**
   * One event in 16 is an auction, and the rest are bids. Half of those are for one of the last 100
   * auctions, and half for any. Each has 100 random letters.
   */
  private static final class Auctions extends Events<RowData> {
    private static final long serialVersionUID = 1;
    private static final int EVENTS_PER_AUCTION = 16;

    Auctions() {
      super(EVENTS);
    }

    @Override
    void emit(long number, SourceContext<RowData> context) {
      if (number == WARM_UP_EVENTS) {
        STARTED_AT.set(System.nanoTime());
      }
      SplittableRandom random = new SplittableRandom(number);
      byte[] extra = new byte[100];
      random.nextBytes(extra);
      for (int i = 0; i < extra.length; i++) {
        extra[i] = (byte) ('a' + (extra[i] & 0xff) % 26);
      }
      long auctions = number / EVENTS_PER_AUCTION + 1;
      boolean isAuction = number % EVENTS_PER_AUCTION == 0;
      long auction =
          auctions - 1 - random.nextLong(random.nextBoolean() ? Math.min(100, auctions) : auctions);
      context.collectWithTimestamp(
          GenericRowData.of(
              isAuction ? auctions - 1 : number,
              isAuction ? -1 : auction,
              random.nextLong(number / 50 + 1),
              random.nextLong(100, 100_000_000),
              StringData.fromBytes(extra)),
          number);
      if (number % 1000 == 0) {
        context.emitWatermark(new Watermark(number - 1));
      }
    }

    @Override
    boolean mayEnd() {
      EMITTED.countDown();
      return false;
    }
  }
}
