package dev.varve.bench.dbbench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.MergeOperator;
import dev.varve.error.StoreLockedException;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Both engines, in this JVM. */
class RunTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKSDB"})
  void everyBenchmarkCountsWhatItDid(EngineKind engine) throws IOException {
    String names =
        "fillsync,fillrandom,fillbatch,filluniquerandom,readseq,fillseq,readrandom,readmissing,multireadrandom,"
            + "seekrandom,readwhilewriting,seekrandomwhilewriting,multireadwhilewriting,overwrite,updaterandom,"
            + "readwhilemerging,seekrandomwhilemerging,"
            + "readrandomwriterandom,mergerandom,flush,compact0,compact,deleterandom,deleteseq,readreverse,randomtransaction";

    Map<String, String> lines =
        run(
            engine,
            "--num=100 --threads=2 --batch_size=4 --merge_operator=stringappend --benchmarks="
                + names);

    assertThat(lines.keySet())
        .containsAll(Benchmark.all(Traffic.of(new Flags(List.of()))).keySet());
    for (String name :
        List.of("fillseq", "fillsync", "readseq", "overwrite", "mergerandom", "deleterandom")) {
      assertThat(lines.get(name)).contains(" 200 operations;");
    }
    for (String name :
        List.of(
            "readrandom",
            "multireadrandom",
            "seekrandom",
            "readwhilewriting",
            "readwhilemerging",
            "seekrandomwhilemerging",
            "seekrandomwhilewriting")) {
      assertThat(lines.get(name)).endsWith("(200 of 200 found)");
    }
    assertThat(lines.get("filluniquerandom")).contains(" 100 operations;");
    assertThat(lines.get("readmissing")).endsWith("operations; (0 of 200 found)");
    assertThat(lines.get("updaterandom")).endsWith("( updates:200 found:200)");
    assertThat(lines.get("readrandomwriterandom"))
        .endsWith("( reads:180 writes:20 total:200 found:180)");
    assertThat(lines.get("randomtransaction")).endsWith("( batches:200 )");
    assertThat(lines.get("readreverse")).as("after all is deleted").endsWith(" 0 operations;");
  }

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKSDB"})
  void aFillEmptiesOnlyItsOwnStore(EngineKind engine) throws IOException {
    run(engine, "--num=50 --benchmarks=fillseq");
    Path note = Files.writeString(folder.resolve("notes.txt"), "mine");

    assertThat(run(engine, "--use_existing_db --benchmarks=fillrandom,readseq"))
        .hasEntrySatisfying("fillrandom", line -> assertThat(line).contains("skipped"))
        .hasEntrySatisfying("readseq", line -> assertThat(line).contains(" 50 operations"));
    EngineKind other = engine == EngineKind.VARVE ? EngineKind.ROCKSDB : EngineKind.VARVE;
    assertThatThrownBy(() -> run(other, "--benchmarks=fillseq"))
        .hasMessageContaining("not a store");
    assertThatThrownBy(() -> run(engine, "--benchmarks=fillseq,typo"))
        .hasMessageContaining("'typo'");
    assertThat(
            run(engine, "--use_existing_db --readonly --benchmarks=readreverse").get("readreverse"))
        .contains(" 50 operations");
    assertThat(run(engine, "--benchmarks=readseq").get("readseq")).contains(" 0 operations");
    assertThat(note).hasContent("mine");
  }

  @Test
  void aReportThatCannotBeWrittenIsRefusedBeforeTheStoreIsEmptied(@TempDir Path other)
      throws IOException {
    run(EngineKind.VARVE, "--num=50 --benchmarks=fillseq");

    for (Path report : List.of(other, other.resolve("absent/report.csv"))) {
      String flags = "--num=1 --benchmarks=fillseq --report_interval_seconds=1 --report_file=";
      assertThatThrownBy(() -> run(EngineKind.VARVE, flags + report))
          .hasMessageContaining("--report_file");
    }
    assertThat(run(EngineKind.VARVE, "--use_existing_db --benchmarks=readseq").get("readseq"))
        .contains(" 50 operations");
  }

  @Test
  void aStoreInUseIsNotEmptied() throws IOException {
    try (Store store = Store.open(folder)) {
      store.keyspace("default").put(new byte[1], new byte[1]);
      assertThatThrownBy(() -> run(EngineKind.VARVE, "--benchmarks=fillseq"))
          .isInstanceOf(StoreLockedException.class);
      store.verify();
    }
  }

  @Test
  void rowsAreThoseOfDbBench() throws IOException {
    run(EngineKind.VARVE, "--num=300 --benchmarks=fillseq");
    try (Store store = Store.open(folder)) {
      byte[] value = store.keyspace("default").get("\0\0\0\0\0\0\1\00200000000".getBytes(UTF_8));
      assertThat(value).hasSize(100).startsWith(Arrays.copyOfRange(value, 50, 100));
      assertThat(Arrays.copyOf(value, 25)).isNotEqualTo(Arrays.copyOfRange(value, 25, 50));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKSDB"})
  void separatedValuesAreCounted(EngineKind engine) throws IOException {
    Map<String, String> lines =
        run(
            engine,
            "--num=3000 --value_size=4000 --compression_type=none --enable_blob_files --disable_wal"
                + " --benchmarks=fillseq,flush,stats");
    assertThat(lines.get("Blob")).startsWith("Blob file count: 1,");
    assertThat(lines.get("Flush(GB):")).startsWith("Flush(GB): cumulative 0.011,");
  }

  @ParameterizedTest
  @CsvSource({
    "VARVE, transaction_db",
    "VARVE, optimistic_transaction_db",
    "ROCKSDB, transaction_db",
    "ROCKSDB, optimistic_transaction_db"
  })
  void contendedTransactionsLoseNoUpdate(EngineKind engine, String kind) throws IOException {
    String flags = "--benchmarks=randomtransaction --num=3 --writes=300 --threads=4 --" + kind;

    Map<String, String> lines = run(engine, flags + " --transaction_sets=5");

    assertThat(lines.get("randomtransaction"))
        .containsPattern("\\( transactions:1200 aborts:\\d+\\)$");
    assertThat(lines.get("RandomTransactionVerify")).endsWith("Success.");
    assertThatThrownBy(() -> run(engine, flags + " --transaction_sets=6 --use_existing_db"))
        .as("the sixth set starts from nothing")
        .hasMessageContaining("FAILED");
  }

  @Test
  void theBackgroundWriterMerges() throws IOException {
    assertThatThrownBy(() -> run(EngineKind.VARVE, "--benchmarks=readwhilemerging"))
        .hasMessageContaining("needs --merge_operator");

    run(
        EngineKind.VARVE,
        "--num=1 --duration=1 --benchmark_write_rate_limit=11600 --merge_operator=stringappend --benchmarks=fillseq,seekrandomwhilemerging");

    KeyspaceOptions appending = KeyspaceOptions.defaults().withMerger(MergeOperator.STRINGAPPEND);
    try (Store store = Store.open(folder, Options.defaults().withKeyspace("default", appending))) {
      assertThat(store.keyspace("default").get("\0\0\0\0\0\0\0\00000000000".getBytes(UTF_8)))
          .hasSizeGreaterThan(200);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKSDB"})
  void compactionWaitsUntilItIsAskedFor(EngineKind engine) throws IOException {
    String flags = "--num=100 --disable_auto_compactions --benchmarks=";

    Map<String, String> loaded =
        run(engine, flags + "overwrite,flush,".repeat(40) + "waitforcompaction,stats");
    Map<String, String> compacted = run(engine, flags + "compact,readseq,stats --use_existing_db");

    assertThat(loaded.get("")).startsWith(" Sum").contains(" 40/0 ");
    assertThat(compacted.get("")).startsWith(" Sum").contains(" 1/0 ");
    assertThat(compacted.get("readseq")).contains(" 100 operations");
  }

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKSDB"})
  void aLongBenchmarkShowsItsProgress(EngineKind engine) throws IOException {
    Map<String, String> lines =
        run(
            engine,
            "--num=10 --duration=2 --stats_interval_seconds=1 --stats_per_interval=1 --statistics --benchmarks=readrandom");

    assertThat(lines.get("...")).containsPattern("\\d+ reads and 0 writes");
    assertThat(lines).containsKey("Uptime(secs):");
    assertThat(lines.containsKey("rocksdb.number.keys.read"))
        .isEqualTo(engine == EngineKind.ROCKSDB);
  }

  /** The last line that starts with each word. */
  private Map<String, String> run(EngineKind engine, String flags) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<String> arguments = new ArrayList<>(List.of(flags.split(" ")));
    arguments.add("--db=" + folder);
    try (Run run =
        new Run(
            engine, new Flags(arguments), new Lines(new PrintStream(out, true, UTF_8)), _ -> {})) {
      run.run();
    }
    return out.toString(UTF_8)
        .lines()
        .filter(line -> !line.isEmpty())
        .collect(
            Collectors.toMap(
                line -> line.replaceFirst(" .*", ""), line -> line, (_, last) -> last));
  }
}
