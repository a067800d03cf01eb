package dev.varve.bench.jmh.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

class SuiteTablesTest {
  @Test
  void eachTableHasOnlyTheParametersOfItsBenchmarks() throws RunnerException {
    System.setProperty("jmh.ignoreLock", "true"); // Nothing is measured.
    Options options =
        new OptionsBuilder()
            .include("Codec.*crc32c|Bloom.*harness|Search.*(block|file)$")
            .param("keys", "RANDOM")
            .param("files", "10")
            .param("access", "CACHED")
            .forks(0)
            .mode(Mode.SingleShotTime)
            .warmupIterations(0)
            .measurementIterations(1)
            .shouldFailOnError(true)
            .build();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    OutputFormat jmh =
        OutputFormatFactory.createFormatInstance(
            new PrintStream(text, true, UTF_8), VerboseMode.NORMAL);

    new Runner(options, new SuiteTables(jmh).asFormat()).run();

    List<String> summary =
        text.toString(UTF_8)
            .lines()
            .dropWhile(line -> !line.startsWith("Benchmark "))
            .map(line -> line.replaceAll(" +", " ").replaceFirst(" (Mode|ss) .*", ""))
            .toList();
    assertThat(summary)
        .containsExactly(
            "Benchmark",
            "CodecBenchmark.crc32c",
            "",
            "Benchmark (access) (bitsPerKey) (filters)",
            "BloomBenchmark.harness CACHED 10 8192",
            "",
            "Benchmark (keys)",
            "SearchBenchmark.block RANDOM",
            "",
            "Benchmark (files) (keys)",
            "SearchBenchmark.file 10 RANDOM");
  }
}
