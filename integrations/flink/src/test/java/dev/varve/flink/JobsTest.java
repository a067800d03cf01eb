package dev.varve.flink;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job gives RocksDB's output, whatever happens to it on Varve.
 *
 * <p>A seeded DataStream and SQL job starts from a savepoint of RocksDB, goes through failovers and
 * rescales, and returns to RocksDB. Another run has its TaskManager killed.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JobsTest {
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final List<String> LABELS =
      List.of("session", "window", "pair", "first", "seen", "sql0", "sql1", "sql2", "sql3", "sql4");

  @TempDir Path folder;
  private MiniCluster cluster;
  private boolean hasAsyncState;

  @BeforeEach
  void start() throws Exception {
    Configuration config = Clusters.configuration(Files.createDirectory(folder.resolve("cluster")));
    cluster = Clusters.start(config.set(StateRecoveryOptions.LOCAL_RECOVERY, true), 3, 64);
  }

  @AfterEach
  void nothingIsLeftBehind() throws Exception {
    try (MiniCluster _ = cluster) {
      Clusters.await(() -> Subtasks.varveThreads().isEmpty());
      // Flink reports a job's end while its tasks still clean up.
      Clusters.await(() -> !holdsAStore(folder.resolve("cluster")));
    }
  }

  @Test
  void fromARocksDbSavepointThroughFailoversAndRescalesAndBack() throws Exception {
    for (long seed : Seeds.upTo(1)) {
      List<String> expected = onRocksDb(seed);
      SplittableRandom random = new SplittableRandom(seed);
      LongFunction<Long> inStretch =
          stretch -> SeededJob.STRETCH * stretch + random.nextInt(1, SeededJob.STRETCH);
      Files.createFile(folder.resolve("fail-" + inStretch.apply(2)));
      Files.createFile(folder.resolve("fail-" + inStretch.apply(4)));

      String from = savepointOf(runUntil(inStretch.apply(1), job(Backend.ROCKSDB, 2, null), seed));
      from = checkpointOf(runUntil(inStretch.apply(3), job(Backend.VARVE, 2, from), seed));
      from = checkpointOf(runUntil(inStretch.apply(5), job(Backend.VARVE, 3, from), seed));
      from = savepointOf(runUntil(inStretch.apply(6), job(Backend.VARVE, 2, from), seed));
      finish(submit(job(Backend.ROCKSDB, 3, from), seed));

      assertThat(folder).isDirectoryNotContaining("glob:**/fail-*");
      assertOutput(expected, seed);
    }
  }

  @Test
  void afterItsTaskManagerIsKilled() throws Exception {
    hasAsyncState = true;
    List<String> expected = onRocksDb(0);
    assertThat(expected).anyMatch(it -> it.startsWith("async"));
    Path hold = Files.createFile(folder.resolve("hold-1700"));
    try (ProcessCluster processes =
        new ProcessCluster(Files.createDirectory(folder.resolve("processes")))) {
      Process first = processes.startTaskManager();
      Configuration config = job(Backend.VARVE, 2, null);
      var environment =
          StreamExecutionEnvironment.createRemoteEnvironment(
              Clusters.HOST, processes.restPort, config);
      var result =
          SeededJob.build(environment, 0, folder, hasAsyncState)
              .executeAsync()
              .getJobExecutionResult();
      Clusters.await(() -> Files.exists(folder.resolve("held")) || result.isDone());
      first.destroyForcibly().waitFor();
      Files.delete(hold);
      processes.startTaskManager();
      result.get();
    }
    assertOutput(expected, 0);
  }

  private List<String> onRocksDb(long seed) throws Exception {
    finish(submit(job(Backend.ROCKSDB, 2, null), seed));
    List<String> lines = Files.readAllLines(SeededJob.output(folder));
    Files.delete(SeededJob.output(folder));
    assertThat(lines.stream().map(it -> it.substring(0, it.indexOf(' ')))).containsAll(LABELS);
    return lines;
  }

  private void assertOutput(List<String> expected, long seed) throws IOException {
    List<String> found = Files.readAllLines(SeededJob.output(folder));
    Set<String> known = Set.copyOf(expected);
    assertThat(found.stream().filter(it -> !known.contains(it)).limit(9))
        .as("seed %d", seed)
        .isEmpty();
    assertThat(found.size()).as("seed %d", seed).isEqualTo(expected.size());
  }

  private Configuration job(Backend backend, int parallelism, String from) {
    Configuration config =
        Clusters.job(backend, folder.resolve("checkpoints"), INTERVAL, parallelism)
            .set(PipelineOptions.MAX_PARALLELISM, 16)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
            .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 3)
            .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, INTERVAL);
    return from == null ? config : config.set(StateRecoveryOptions.SAVEPOINT_PATH, from);
  }

  private JobID submit(Configuration config, long seed) throws Exception {
    var environment =
        SeededJob.build(new StreamExecutionEnvironment(config), seed, folder, hasAsyncState);
    return cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID();
  }

  private JobID runUntil(long event, Configuration config, long seed) throws Exception {
    Files.createFile(folder.resolve("hold-" + event));
    JobID job = submit(config, seed);
    var result = cluster.requestJobResult(job);
    Clusters.await(() -> Files.exists(folder.resolve("held")) || result.isDone());
    if (result.isDone()) {
      finish(job);
    }
    return job;
  }

  private String savepointOf(JobID job) throws Exception {
    String path =
        cluster
            .stopWithSavepoint(
                job,
                folder.resolve("savepoints").toUri().toString(),
                false,
                SavepointFormatType.CANONICAL)
            .get();
    release(job);
    return path;
  }

  private String checkpointOf(JobID job) throws Exception {
    cluster.cancelJob(job).get();
    release(job);
    return Clusters.lastCheckpoint(folder.resolve("checkpoints"), job).toUri().toString();
  }

  /** Lets the next job pass the event at which this one was held. */
  private void release(JobID job) throws Exception {
    cluster.requestJobResult(job).get();
    try (var marks = Files.newDirectoryStream(folder, "{hold-*,held}")) {
      for (Path mark : marks) {
        Files.delete(mark);
      }
    }
  }

  private void finish(JobID job) throws Exception {
    cluster.requestJobResult(job).get().toJobExecutionResult(getClass().getClassLoader());
  }

  private static boolean holdsAStore(Path root) {
    File[] children = requireNonNullElse(root.toFile().listFiles(), new File[0]);
    return Stream.of(children)
        .anyMatch(it -> it.getName().startsWith("varve") || holdsAStore(it.toPath()));
  }
}
