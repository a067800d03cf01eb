package dev.varve.bench.jmh.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.varve.bench.jmh.bloom.ProbeCosts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.format.OutputFormat;

/**
 * JMH's own output, with the summary split by suite and set of parameters. Its one table would have
 * a column for every parameter of every suite, nearly all of it N/A.
 */
record SuiteTables(OutputFormat jmh) implements OutputFormat {
  /** What the benchmarks of one table have in common. */
  private record Heading(String suite, List<String> parameters) {
    static Heading of(RunResult result) {
      String benchmark = result.getParams().getBenchmark();
      return new Heading(
          benchmark.substring(0, benchmark.lastIndexOf('.')),
          List.copyOf(result.getParams().getParamsKeys()));
    }
  }

  @Override
  public void endRun(Collection<RunResult> results) {
    List<List<RunResult>> tables =
        List.copyOf(
            results.stream()
                .collect(groupingBy(Heading::of, LinkedHashMap::new, toList()))
                .values());
    // JMH prints the first beneath its advice on reading them.
    jmh.endRun(tables.isEmpty() ? List.of() : tables.getFirst());
    tables.stream().skip(1).forEach(table -> jmh.print("\n" + render(table)));
    jmh.print(ProbeCosts.describe(results));
  }

  private static String render(List<RunResult> table) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    ResultFormatFactory.getInstance(ResultFormatType.TEXT, new PrintStream(text, true, UTF_8))
        .writeOut(table);
    return text.toString(UTF_8);
  }

  @Override
  public void startRun() {
    jmh.startRun();
  }

  @Override
  public void startBenchmark(BenchmarkParams benchmark) {
    jmh.startBenchmark(benchmark);
  }

  @Override
  public void iteration(BenchmarkParams benchmark, IterationParams settings, int number) {
    jmh.iteration(benchmark, settings, number);
  }

  @Override
  public void iterationResult(
      BenchmarkParams benchmark, IterationParams settings, int number, IterationResult result) {
    jmh.iterationResult(benchmark, settings, number, result);
  }

  @Override
  public void endBenchmark(BenchmarkResult result) {
    jmh.endBenchmark(result);
  }

  @Override
  public void print(String text) {
    jmh.print(text);
  }

  @Override
  public void println(String line) {
    jmh.println(line);
  }

  @Override
  public void verbosePrintln(String line) {
    jmh.verbosePrintln(line);
  }

  @Override
  public void write(int value) {
    jmh.write(value);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    jmh.write(bytes);
  }

  @Override
  public void flush() {
    jmh.flush();
  }

  @Override
  public void close() {
    jmh.close();
  }
}
