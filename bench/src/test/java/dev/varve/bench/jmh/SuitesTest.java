package dev.varve.bench.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

class SuitesTest {
  /**
   * Every benchmark is called once in this JVM, at a tiny size. The set-ups check the answers of
   * each variant, and those of merges and probes have tests of their own.
   */
  @Test
  void everyBenchmarkRuns() throws RunnerException {
    System.setProperty("jmh.ignoreLock", "true"); // Nothing is measured.
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .forks(0)
            .mode(Mode.SingleShotTime)
            .warmupIterations(0)
            .measurementIterations(1)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .addProfiler(Findings.class);
    for (String parameter :
        List.of(
            "algorithm=VARVE",
            "entries=1000",
            "files=100",
            "filters=3",
            "keyBytes=20",
            "keys=GROUPED",
            "mebibytes=1",
            "memoryMib=16",
            "partitions=3",
            "rows=1000",
            "runs=3")) {
      String[] parts = parameter.split("=", 2);
      options.param(parts[0], parts[1]);
    }

    Collection<RunResult> results = new Runner(options.build()).run();

    List<String> all =
        BenchmarkList.defaultList().getAll(null, List.of()).stream()
            .map(BenchmarkListEntry::getUsername)
            .toList();
    assertThat(results).extracting(it -> it.getParams().getBenchmark()).hasSameElementsAs(all);
    assertThat(results)
        .flatExtracting(it -> it.getSecondaryResults().keySet())
        .containsOnly("comparisons", "falsePositives", "size");
  }
}
