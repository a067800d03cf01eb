package dev.varve.blackbox;

import static dev.varve.blackbox.BenchRun.number;
import static dev.varve.blackbox.BenchRun.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each suite at a tiny size. BenchIT has {@code sequence}. */
class BenchSuitesIT {
  private static final List<String> ENGINES = List.of("varve", "rocksdb");

  @TempDir Path folder;

  @Test
  void compactionPrintsItsTargets() throws Exception {
    BenchRun run =
        bench(
            "compaction --keys 3k --write-buffer-size 256KiB --duration 20ms --configs hybrid,4k-inline,4k-separated,cold-direct");

    assertThat(run.out())
        .contains("at most 0.75x", "at most 0.4x", "at most 0.5x", "max_sectors_kb", "the plan's");
    JsonObject ours = run.step("varve", "hybrid", "overwrite");
    JsonObject peer = run.step("rocksdb", "hybrid", "overwrite");
    assertThat(number(ours, "totals.user_write_bytes")).isEqualTo(2 * 3000 * 420);
    assertThat(number(peer, "totals.table_write_bytes")).isGreaterThan(3000 * 420 / 2);
    JsonObject finding = run.finding("hybrid", "write amplification");
    double ratio = number(ours, "write_amplification") / number(peer, "write_amplification");
    assertThat(number(finding, "ratio.value")).isEqualTo(ratio);
    assertThat(finding.get("met").getAsBoolean()).isEqualTo(ratio <= 0.75);
    for (String engine : ENGINES) {
      assertThat(number(run.step(engine, "hybrid", "pacedwrite"), "offered_ops_per_sec"))
          .isEqualTo(0.8 * number(peer, "ops_per_sec"));
      assertThat(number(run.step(engine, "4k-separated", "overwrite"), "shape.blob_bytes"))
          .isPositive();
      assertThat(number(run.step(engine, "cold-direct", "compact"), "totals.table_write_bytes"))
          .isPositive();
    }
  }

  @Test
  void ioEfficiencyAlternatesWithFioIfItIsInstalled() throws Exception {
    BenchRun run =
        bench(
            "io-efficiency --keys 2k --duration 30ms --threads 2 --configs aligned --steps compact,drop_filters,readrandom3.n");

    String baseline =
        new Cli(folder).shell("command -v fio").exitCode() == 0 ? "fio" : "pread-loop";
    JsonObject bare = run.step(baseline, "baseline", "readrandom3.n");
    assertThat(number(bare, "threads")).isEqualTo(2);
    assertThat(bare.getAsJsonArray("slice_ops_per_sec")).hasSize(3);
    assertThat(number(bare, "p50_us")).isPositive();
    assertThat(run.out())
        .contains(
            "efficiency", "CPU per read above baseline", "by the model", "device reads per query");
    for (String engine : ENGINES) {
      assertThat(tableBytes(run.step(engine, "aligned", "drop_filters")))
          .isLessThanOrEqualTo(tableBytes(run.step(engine, "aligned", "compact")));
      assertThat(number(run.step(engine, "aligned", "drop_filters"), "totals.table_write_bytes"))
          .isPositive();
    }
  }

  @Test
  void ioEfficiencyNamesTheLoopThatStandsInForFio() throws Exception {
    // The launcher needs a few tools, and gets only those.
    new Cli(folder)
        .shell("mkdir bin; for tool in dirname grep readlink; do cp $(command -v $tool) bin; done")
        .succeeds();
    Cli varve = new Cli(folder).with("PATH", folder.resolve("bin").toString());
    BenchRun run =
        BenchRun.of(
            varve,
            folder,
            "io-efficiency --dir d --keys 1k --duration 30ms --engines varve --configs unaligned --steps readrandom.1");

    assertThat(run.out()).contains("pread-loop", "fio is not installed");
    assertThat(number(run.step("pread-loop", "baseline", "readrandom.1"), "ops")).isPositive();
  }

  @Test
  void readModesHasEightConfigurations() throws Exception {
    BenchRun run =
        bench("read-modes --keys 300 --duration 6ms --steps readrandom,readwhilewriting");

    assertThat(run.list("configs"))
        .map(config -> text(config, "name"))
        .hasSize(8)
        .contains("pread-ver0-cm1", "mmap-ver1-cm0");
    assertThat(run.list("steps")).hasSize(8 * 2 * 3);
    assertThat(
            run.finding("mmap-ver0-cm0", "readrandom: rate over mmap-ver1-cm0")
                .getAsJsonObject("figures")
                .keySet())
        .containsExactlyElementsOf(ENGINES);
  }

  @Test
  void forestDbRunsEachStepWithOneThreadAndWithSeveral() throws Exception {
    BenchRun run =
        bench(
            "forestdb --keys 1k --duration 15ms --threads 2 --key-shape hashed --configs separated-50");

    for (String engine : ENGINES) {
      assertThat(String.join(" ", run.stepNames(engine, "separated-50")))
          .isEqualTo("load ows.1 ows.n pqw.1 pqw.n rqw.1 rqw.n pq.1 pq.n rq.1 rq.n owa.1 owa.n");
      assertThat(run.steps(engine, "separated-50"))
          .allSatisfy(step ->
              assertThat(number(step, "threads"))
                  .isEqualTo(text(step, "step").endsWith(".n") ? 2 : 1));
    }
    assertThat(run.out())
        .contains("KB written per update", "holds 1,000", "ForestDB in theory: 2.00");
  }

  @Test
  void insertWritesFourIndexesAndReadsThemBack() throws Exception {
    BenchRun run =
        bench("insert --keys 2k --write-buffer-size 128KiB --duration 15ms --key-choice hot-set");

    assertThat(run.list("steps")).hasSize(5 * 4);
    assertThat(run.stepNames("rocksdb", "stock-reads"))
        .containsExactly("insert", "lookup", "hotrows", "scan");
    for (String engine : ENGINES) {
      assertThat(number(run.step(engine, "prefix-filter", "insert"), "per_op.user_write_bytes"))
          .isEqualTo(12 + 100 + 3 * 20);
      assertThat(number(run.step(engine, "prefix-filter", "scan"), "ops") % 500).isZero();
    }
  }

  /** SpeedTargetsTest has the other engines and columns, which would each start further JVMs. */
  @Test
  void speedPrintsALineForEachTarget() throws Exception {
    BenchRun run =
        bench(
            "speed --keys 1k --duration 3ms --pairs 2 --engines varve,rocksdb --configs text.cached,text.writes,text.merged");

    assertThat(run.out())
        .containsPattern("step +target +text\n")
        .containsPattern("readmissing: rate +at least 2x +[\\d.]+x \\([\\d.]+-[\\d.]+\\)")
        .containsPattern("fillrandom: CPU us +at most 0.6x +[\\d.]+x \\(")
        .containsPattern("mergedscan: comparisons per row +at most 1.38 +[1-9]")
        .contains(" 0 not judged");
    for (String engine : ENGINES) {
      assertThat(number(run.step(engine, "text.writes", "fillrandom"), "ops")).isEqualTo(2000);
    }
    // Each range opens a cursor.
    JsonObject ranges = run.step("varve", "text.cached", "fwdrange");
    assertThat(number(ranges, "per_op.client_allocated_bytes")).isGreaterThan(400);
  }

  @Test
  void ycsbWritesTheShareThatEachWorkloadHas() throws Exception {
    BenchRun run = bench("ycsb --keys 500 --duration 200ms");

    for (String engine : ENGINES) {
      String config = "cached-buffered-lz4";
      assertThat(run.stepNames(engine, config))
          .containsExactly("load", "a", "b", "c", "f", "d", "reload", "e");
      Map.of("a", 0.5, "b", 0.05, "c", 0.0, "d", 0.05, "e", 0.05, "f", 0.5)
          .forEach((name, share) -> {
            JsonObject step = run.step(engine, config, name);
            double chance = 6 * Math.sqrt(share / number(step, "ops"));
            assertThat(number(step, "per_op.user_write_bytes") / 1023)
                .as(name)
                .isCloseTo(share, within(chance));
          });
    }
  }

  @Test
  void serviceRunsEachStepThatAnEngineCan() throws Exception {
    BenchRun run =
        bench("service --keys 2k --duration 20ms --configs device --engines varve,rocksdb,lmdb");

    for (String engine : ENGINES) {
      assertThat(String.join(" ", run.stepNames(engine, "device")))
          .isEqualTo(
              "fillseq overwrite get.uniform get.zipfian range halfwrites rangesandputs writers batches transfers");
      assertThat(number(run.step(engine, "device", "transfers"), "per_op.user_write_bytes"))
          .isEqualTo(2 * 420);
      assertThat(number(run.step(engine, "device", "writers"), "threads")).isEqualTo(16);
    }
    assertThat(run.stepNames("lmdb", "device")).endsWith("batches");
    assertThat(run.out()).containsPattern("sat out +lmdb cannot run transfers");
    assertThat(run.out())
        .contains("binding: JNI", "CRC32C in software", "layout: leveled, compaction threads: ");
  }

  @ParameterizedTest
  @CsvSource({"--threads, 1, 3, threads, 3", "--offered-load, 1k, 2k, offered_ops_per_sec, 2000"})
  void aListMakesASweep(String option, String first, String last, String field, int value)
      throws Exception {
    BenchRun run =
        bench(
            "--engines varve --steps readrandom --keys 300 --duration 30ms %s %s,%s"
                .formatted(option, last, first));

    assertThat(run.list("configs")).hasSize(2);
    assertThat(number(run.step("varve", "cached-buffered-lz4@" + value, "readrandom"), field))
        .isEqualTo(value);
  }

  @Test
  void aSweepOfMemoryGivesEachStoreThatMuch() throws Exception {
    BenchRun run = bench("--engines varve --steps fillseq --keys 300 --memory 16MiB,1GiB");

    assertThat(run.list("stores"))
        .map(it -> number(it, "set_up.options.budget"))
        .containsExactly(0x1p24, 0x1p30);
  }

  private BenchRun bench(String arguments) throws Exception {
    BenchRun run = BenchRun.of(new Cli(folder), folder, arguments + " --dir d");
    assertThat(run.results().get("complete").getAsBoolean()).isTrue();
    assertThat(folder.resolve("d")).doesNotExist();
    return run;
  }

  private static double tableBytes(JsonObject step) {
    return BenchRun.at(step, "shape.levels").getAsJsonArray().asList().stream()
        .mapToDouble(level -> number(level, "bytes"))
        .sum();
  }
}
