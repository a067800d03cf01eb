package dev.varve.blackbox;

import static dev.varve.blackbox.BenchRun.at;
import static dev.varve.blackbox.BenchRun.number;
import static dev.varve.blackbox.BenchRun.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchIT {
  private static final String CONFIG = "cached-buffered-lz4";
  private static final List<String> SEQUENCE =
      List.of(
          "fillseq",
          "readrandom",
          "fwdrange",
          "multireadrandom",
          "overwritesome",
          "flush_mt_l0",
          "revrangewhilewriting",
          "fwdrangewhilewriting",
          "readwhilewriting",
          "overwriteandwait");

  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder);
  }

  @Test
  void theSequenceRunsOnBothEnginesAndLeavesOnlyItsResults() throws Exception {
    Path mine = Files.writeString(Files.createDirectory(folder.resolve("d")).resolve("mine"), "x");

    BenchRun run =
        bench("--keys 3k --duration 30ms --pairs 2 --threads 2 --dir d --label <b>\"1\"");

    assertThat(run.out()).containsSubsequence(SEQUENCE).contains("ops/s", "p99", "ratio");
    assertThat(run.err()).contains("[10/10] overwriteandwait").doesNotContain("WARNING");
    assertThat(folder.resolve("d").toFile().listFiles()).containsExactly(mine.toFile());
    assertThat(text(run.results(), "label")).isEqualTo("<b>\"1\"");
    assertThat(number(run.results(), "options.keys")).isEqualTo(3000);
    assertThat(text(run.results(), "environment.engines.rocksdb.allocator"))
        .isIn("jemalloc", "system");
    assertThat(run.list("ratios")).hasSameSizeAs(SEQUENCE);
    for (String engine : List.of("varve", "rocksdb")) {
      assertThat(run.stepNames(engine, CONFIG)).isEqualTo(SEQUENCE);
      assertThat(run.steps(engine, CONFIG)).allSatisfy(BenchIT::holdsConsistentFigures);
      assertThat(number(run.step(engine, CONFIG, "fillseq"), "ops")).isEqualTo(2 * 3000);
      assertThat(number(run.step(engine, CONFIG, "fillseq"), "write_amplification"))
          .isBetween(0.45, 0.7);
      assertThat(number(run.step(engine, CONFIG, "overwritesome"), "ops")).isEqualTo(300);
      assertThat(number(run.step(engine, CONFIG, "readwhilewriting"), "writer_ops_per_sec"))
          .isPositive();
      assertThat(seeds(run, engine)).doesNotHaveDuplicates().isEqualTo(seeds(run, "varve"));
    }
  }

  @Test
  void optionsChooseTheEngineStepsAndSetUp() throws Exception {
    BenchRun run =
        bench(
            "--engines varve --steps fwdrange --keys 300 --key-shape text --value-size 4KiB --key-choice zipfian"
                + " --duration 30ms --setup io-buffered --read-mode mapped --compression zstd --layout T3,L5 --dir new/deep");

    assertThat(run.list("steps"))
        .map(step -> text(step, "engine") + " " + text(step, "config") + " " + text(step, "step"))
        .containsExactly("varve iobound-mapped-zstd fillseq", "varve iobound-mapped-zstd fwdrange");
    assertThat(number(run.list("steps").getFirst(), "per_op.user_write_bytes"))
        .isEqualTo(56 + 4096);
    assertThat(run.out()).contains("fwdrange: device reads per query");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aUsersKeysAreTakenAsSavedAndAMissingDeviceIsNoZero() throws Exception {
    Path memory = Path.of("/dev/shm");
    assumeTrue(Files.isWritable(memory) && Files.getFileStore(memory).type().equals("tmpfs"));
    Files.writeString(folder.resolve("keys"), "\uFEFFpear\r\nfig\r\n\r\npear\r\nmirabelle é");

    BenchRun run =
        bench(
            "--keys-from keys --engines varve --steps fwdrange --duration 9ms --write-buffer-size 1MiB --dir "
                + memory);

    JsonObject load = run.step("varve", CONFIG, "fillseq");
    assertThat(number(load, "ops")).isEqualTo(3);
    assertThat(number(load, "totals.user_write_bytes")).isEqualTo(4 + 3 + 12 + 3 * 400);
    assertThat(
            List.of(
                "totals.device_write_bytes",
                "per_op.device_read_requests",
                "mean_write_request_bytes"))
        .allMatch(metric -> at(load, metric).isJsonNull());
    assertThat(run.out()).containsPattern("fillseq +n/a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --keys 900000G                       | 4 | not enough disk space
          --keys many                          | 2 | --keys
          --engines leveldb                    | 2 | there are varve, rocksdb
          --engines varve@nowhere              | 2 | no distribution
          --engines lmdb@1                     | 2 | take a version
          --engines rocksdb@-X                 | 2 | no version of RocksDB
          --engines rocksdb@8.6.7              | 2 | 8.10 or later
          --engine-path absent.jar             | 2 | absent.jar
          --option block_size=4                | 2 | must be like
          --option lmdb:a=1                    | 2 | the run has varve, rocksdb
          --keys 9 --option varve:blok_bytes=1 | 2 | block_bytes
          --threads 1,2 --memory 1GiB,2GiB     | 2 | only one of
          --memory 1MiB                        | 2 | --memory
          --memory 1GiB --option varve:budget=1 | 2 | not both
          --engine-path file                   | 2 | not a jar
          --steps fillseq --offered-load 1k,2k | 2 | runs for a time
          ycsb --write-buffer-size 1MiB        | 2 | does not apply
          service --write-buffer-size 1MiB     | 2 | does not apply
          --steps readall                      | 2 | readrandom
          compaction --configs tiered          | 2 | lazy-leveling
          read-modes --read-mode mapped        | 2 | does not apply
          --setup io-direct --read-mode mapped | 2 | contradicts
          --layout L10,T4                      | 2 | L10,T4
          --threads 0                          | 2 | --threads
          forestdb --value-size 16             | 2 | at least 32
          speed --cache-size 1MiB              | 2 | do not fit
          --keys-from file                     | 2 | line 2
          --out file                           | 2 | not a folder
          --keys 9 --jvm-option=-Xq            | 4 | -Xq
          """)
  void aRunThatCannotStartSaysWhy(String arguments, int exitCode, String cause) throws Exception {
    Files.writeString(folder.resolve("file"), "mine\n\0");
    varve.run(("bench --dir d " + arguments).split(" ")).failsWith(exitCode, cause);
    assertThat(folder.resolve("d")).doesNotExist();
  }

  @Test
  void aRunKeepsTheEarlierResultsInItsFolder() throws Exception {
    Files.writeString(
        Files.createDirectories(folder.resolve("out/earlier-1")).resolve("results.json"), "first");
    Files.writeString(folder.resolve("out/results.json"), "second");

    BenchRun run =
        BenchRun.of(
            varve,
            folder,
            "--dir d --engines varve --keys 1k --steps fillseq,readrandom --duration 50ms");

    assertThat(folder.resolve("out/earlier-1/results.json")).hasContent("first");
    assertThat(folder.resolve("out/earlier-2/results.json")).hasContent("second");
    assertThat(folder.resolve("out/earlier-3")).doesNotExist();
    assertThat(run.err()).contains("earlier-2");
    assertThat(run.list("steps")).hasSize(2);
  }

  @Test
  void aSignalKeepsTheFinishedStepsAndLeavesNoWorkerAndNoData() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    run.toHandle().destroy();

    assertThat(run.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(new String(run.getInputStream().readAllBytes(), UTF_8))
        .contains("unfinished", "fillseq");
    keptOnlyTheLoad(workers);
  }

  @Test
  void aWorkerThatDiesFailsTheRun() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    workers.getFirst().destroyForcibly();

    assertThat(run.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(run.exitValue()).isEqualTo(4);
    assertThat(run.errorReader(UTF_8).lines()).last().asString().contains("failed while");
    keptOnlyTheLoad(workers);
  }

  @Test
  void workersEndWhenTheCoordinatorIsKilled() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    run.toHandle().destroyForcibly();

    assertThat(workers).hasSize(1);
    // An orphan that has ended has no command, even while nobody has reaped it.
    for (int waits = 0; workers.getFirst().info().command().isPresent(); waits++) {
      assertThat(waits).as("the worker ends").isLessThan(600);
      Thread.sleep(100);
    }
  }

  private BenchRun bench(String arguments) throws Exception {
    return BenchRun.of(varve, folder, arguments);
  }

  private Process startLongRun() throws Exception {
    String arguments = "--engines varve --keys 100 --duration 1m --dir d";
    Process run = varve.command((BenchRun.COMMAND + arguments).split(" ")).start();
    assertThat(run.errorReader(UTF_8).lines().anyMatch(line -> line.contains("slices"))).isTrue();
    return run;
  }

  private void keptOnlyTheLoad(List<ProcessHandle> workers) throws IOException {
    JsonObject results = BenchRun.resultsIn(folder);
    assertThat(results.get("complete").getAsBoolean()).isFalse();
    assertThat(results.getAsJsonArray("steps"))
        .map(step -> text(step, "step"))
        .containsExactly("fillseq");
    assertThat(workers).hasSize(1).noneMatch(ProcessHandle::isAlive);
    assertThat(folder.resolve("d")).doesNotExist();
  }

  private static List<JsonElement> seeds(BenchRun run, String engine) {
    return run.steps(engine, CONFIG).stream()
        .flatMap(step -> step.getAsJsonArray("seeds").asList().stream())
        .flatMap(slice -> slice.getAsJsonArray().asList().stream())
        .toList();
  }

  private static void holdsConsistentFigures(JsonObject step) {
    assertThat(number(step, "cpu_us_per_op"))
        .isPositive()
        .isCloseTo(number(step, "per_op.cpu_seconds") * 1e6, withinPercentage(0.1));
    assertThat(
            Stream.of("p50_us", "p99_us", "p999_us", "p9999_us", "max_us")
                .map(name -> number(step, name))
                .toList())
        .isSorted()
        .allMatch(micros -> micros > 0);
    assertThat(number(step, "ops_per_sec") * number(step, "seconds"))
        .isCloseTo(number(step, "ops"), withinPercentage(0.1));
    assertThat(number(step, "disk_bytes"))
        .isPositive()
        .isLessThanOrEqualTo(number(step, "peak_disk_bytes"));
  }
}
