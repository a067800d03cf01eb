package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchIT {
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

    Cli.Result run = bench("--keys 5k --duration 60ms --threads 2 --dir d --out out");

    assertThat(run.succeeds()).containsSubsequence(SEQUENCE).contains("ops/s", "p99", "ratio");
    assertThat(run.err()).contains("[10/10] overwriteandwait").doesNotContain("WARNING");
    assertThat(folder.resolve("d").toFile().listFiles()).containsExactly(mine.toFile());
    JsonObject results = results();
    assertThat(results.getAsJsonObject("options").get("keys").getAsLong()).isEqualTo(5000);
    assertThat(results.getAsJsonArray("ratios")).hasSameSizeAs(SEQUENCE);
    assertThat(facts(results, "rocksdb").get("allocator").getAsString()).isIn("jemalloc", "system");
    for (String engine : List.of("varve", "rocksdb")) {
      List<JsonObject> steps = steps(results, engine);
      assertThat(steps).map(step -> step.get("step").getAsString()).isEqualTo(SEQUENCE);
      assertThat(steps).allSatisfy(BenchIT::holdsConsistentFigures);
      assertThat(steps.get(0).get("ops").getAsLong()).isEqualTo(5000);
      assertThat(steps.get(4).get("ops").getAsLong()).isEqualTo(500);
      assertThat(steps.get(8).get("writer_ops_per_sec").getAsDouble()).isPositive();
    }
  }

  @Test
  void optionsChooseTheEngineStepsAndSetUp() throws Exception {
    bench(
            "--engines varve --steps fwdrange --keys 300 --key-size 9 --value-size 4KiB"
                + " --duration 30ms --read-mode mapped --compression zstd --cache-size 1MiB"
                + " --dir new/deep --out out")
        .succeeds();

    JsonObject results = results();
    assertThat(steps(results, "rocksdb")).isEmpty();
    assertThat(steps(results, "varve"))
        .map(step -> step.get("step").getAsString() + " " + step.get("config").getAsString())
        .containsExactly("fillseq uncached-mapped-zstd", "fwdrange uncached-mapped-zstd");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --keys 900000G            | 4 | not enough disk space
          --keys many               | 2 | --keys
          --engines lmdb            | 2 | lmdb
          --steps readall           | 2 | readrandom
          --threads 0               | 2 | --threads
          --out file                | 2 | not a folder
          --keys 9 --jvm-option=-Xq | 4 | -Xq
          """)
  void aRunThatCannotStartSaysWhy(String arguments, int exitCode, String cause) throws Exception {
    Files.writeString(folder.resolve("file"), "mine");
    bench("--dir d " + arguments).failsWith(exitCode, cause);
    assertThat(folder.resolve("d")).doesNotExist();
  }

  @Test
  void aSignalLeavesNoWorkerAndNoData() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    run.toHandle().destroy();

    assertThat(run.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(workers).hasSize(2).noneMatch(ProcessHandle::isAlive);
    assertThat(folder.resolve("d")).doesNotExist();
  }

  @Test
  void aWorkerThatDiesFailsTheRun() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    workers.getFirst().destroyForcibly();

    assertThat(run.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(run.exitValue()).isEqualTo(4);
    assertThat(run.errorReader(UTF_8).lines()).last().asString().contains("failed while");
    assertThat(workers).noneMatch(ProcessHandle::isAlive);
    assertThat(folder.resolve("d")).doesNotExist();
  }

  @Test
  void workersEndWhenTheCoordinatorIsKilled() throws Exception {
    Process run = startLongRun();
    List<ProcessHandle> workers = run.children().toList();
    run.toHandle().destroyForcibly();

    assertThat(workers).hasSize(2);
    for (ProcessHandle worker : workers) {
      // An orphan that has ended has no command, even while nobody has reaped it.
      for (int waits = 0; worker.info().command().isPresent(); waits++) {
        assertThat(waits).as("worker %s ends", worker).isLessThan(600);
        Thread.sleep(100);
      }
    }
  }

  private Cli.Result bench(String arguments) throws Exception {
    return varve.run(("bench " + arguments).split(" "));
  }

  private Process startLongRun() throws Exception {
    Process run = varve.command("bench", "--keys", "100", "--duration", "1m", "--dir", "d").start();
    assertThat(run.errorReader(UTF_8).lines().anyMatch(line -> line.contains("slices"))).isTrue();
    return run;
  }

  private JsonObject results() throws Exception {
    return JsonParser.parseString(Files.readString(folder.resolve("out/results.json")))
        .getAsJsonObject();
  }

  private static JsonObject facts(JsonObject results, String engine) {
    return results
        .getAsJsonObject("environment")
        .getAsJsonObject("engines")
        .getAsJsonObject(engine);
  }

  private static List<JsonObject> steps(JsonObject results, String engine) {
    return results.getAsJsonArray("steps").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(step -> step.get("engine").getAsString().equals(engine))
        .toList();
  }

  private static void holdsConsistentFigures(JsonObject step) {
    assertThat(step.get("config").getAsString()).isEqualTo("cached-buffered-lz4");
    assertThat(step.get("cpu_us_per_op").getAsDouble()).isPositive();
    assertThat(step.get("p99_us").getAsDouble())
        .isPositive()
        .isBetween(step.get("p50_us").getAsDouble(), step.get("max_us").getAsDouble());
    assertThat(step.get("ops_per_sec").getAsDouble() * step.get("seconds").getAsDouble())
        .isCloseTo(step.get("ops").getAsDouble(), withinPercentage(0.1));
  }
}
