package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DbBenchIT {
  /** As RocksDB's benchmark.sh sends them: some repeated, some unknown, many with no equivalent. */
  private static final String SCRIPT_FLAGS =
      " --undefok=use_blob_cache,later --later=1 --db=db --wal_dir=db --num=20000 --key_size=20"
          + " --value_size=400 --compression_type=lz4 --write_buffer_size=1048576 --open_files=-1"
          + " --open_files=-1 --memtablerep=skip_list --histogram=1 --compaction_style=0 --seed=7"
          + " --perf_level=1";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"varve", "rocksdb"})
  void aScriptFindsItsFields(String engine) throws Exception {
    Cli varve = new Cli(folder);
    String call = "db_bench --engine=" + engine + SCRIPT_FLAGS;
    Cli.Result fill =
        varve.run((call + " --benchmarks=fillrandom,flush,waitforcompaction,stats").split(" "));
    String out = fill.succeeds();

    assertThat(fill.err())
        .hasLineCount(1)
        .endsWith(
            engine.equals("varve")
                ? "in Varve, and so no effect: --open_files --memtablerep --perf_level\n"
                : "to RocksDB, and so no effect: --perf_level\n");
    assertThat(out)
        .containsPattern("(?m)^Date: +\\w{3} \\w{3} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d \\d{4}$");
    assertThat(field(out, "fillrandom", 8)).isEqualTo("seconds");
    assertThat(field(out, "fillrandom", 9)).isEqualTo("20000");
    assertThat(number(out, "fillrandom", 11))
        .isCloseTo(number(out, "fillrandom", 5) * 420 / (1 << 20), Percentage.withPercentage(5));
    assertThat(number(out, "Percentiles:", 11))
        .isBetween(number(out, "Percentiles:", 3), number(out, "Min:", 6));
    assertThat(field(out, " Sum", 4)).isEqualTo("MB");
    assertThat(number(out, " Sum", 3)).isBetween(2.0, 6.0);
    assertThat(List.of(number(out, " Sum", 15), number(out, " Sum", 16)))
        .allMatch(seconds -> seconds >= 0);
    assertThat(List.of(field(out, " Sum", 21), field(out, " Sum", 22))).containsOnly("0.0");
    assertThat(field(out, "Blob file count:", 8)).isEqualTo("GB");
    assertThat(number(out, "Uptime(secs):", 2)).isPositive();
    assertThat(number(out, "Flush(GB):", 3)).isBetween(0.003, 0.006);
    assertThat(number(out, "Cumulative compaction:", 6)).isPositive();
    assertThat(field(out, "Cumulative writes:", 15) + field(out, "Cumulative writes:", 16))
        .isEqualTo("ingest:0.01");
    assertThat(number(out, "Cumulative stall:", 5)).isBetween(0.0, 100.0);
    assertThat(IntStream.of(2, 6, 10, 14, 18, 20))
        .allMatch(it -> field(out, "Stalls(count):", it).matches("\\d+"));

    String seeks =
        " --use_existing_db=1 --benchmarks=seekrandomwhilewriting --seek_nexts=10 --reverse_iterator=true"
            + " --duration=1 --benchmark_write_rate_limit=1000000 --report_interval_seconds=1 --report_file=r.csv";
    assertThat(varve.run((call + seeks).split(" ")).succeeds())
        .containsPattern("\\([1-9]\\d* of \\d+ found\\)");
    assertThat(folder.resolve("r.csv"))
        .content()
        .matches("secs_elapsed,interval_qps\n1,\\d+\n(?s).*");
  }

  @Test
  void itRunsThroughASymlinkWithNoEnvironment() throws Exception {
    assumeTrue(
        System.getProperty("java.home").startsWith("/usr/lib/jvm/"),
        "the JDK is not in a usual folder");
    new Cli(folder)
        .with("BIN", Cli.DISTRIBUTION.resolve("bin").toString())
        .shell(
            "ln -s \"$BIN/db_bench\" link && env -i ./link --version | awk '{ print $1, $2, NF }'")
        .prints("db_bench version 3\n");
  }

  @Test
  void failuresExitWithOneAndWipeNothing() throws Exception {
    Cli varve = new Cli(folder);
    Path mine =
        Files.writeString(
            Files.createDirectory(folder.resolve("db")).resolve("000001.log"), "mine");
    varve.run("db_bench", "--db=db", "--benchmarks=fillseq").failsWith(1, "not a store");
    varve.run("db_bench", "--db=new", "--frobnicate").failsWith(1, "'frobnicate'");
    assertThat(mine).hasContent("mine");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  /** As awk numbers them, in the last line that starts so. */
  private static String field(String output, String start, int number) {
    String line = output.lines().filter(it -> it.startsWith(start)).toList().getLast();
    return line.strip().split(" +", -1)[number - 1];
  }

  private static double number(String output, String start, int number) {
    return Double.parseDouble(field(output, start, number).replace(",", ""));
  }
}
