package dev.varve.bench.jmh.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.varve.bench.jmh.bloom.ProbeCosts;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.format.OutputFormat;

/**
 * JMH's own output, with the summary split by suite and set of parameters. Its one table would have
 * a column for every parameter of every suite, nearly all of it N/A.
 */
record SuiteTables(OutputFormat jmh) {
  /** What the benchmarks of one table have in common. */
  private record Heading(String suite, List<String> parameters) {
    static Heading of(RunResult result) {
      String benchmark = result.getParams().getBenchmark();
      return new Heading(
          benchmark.substring(0, benchmark.lastIndexOf('.')),
          List.copyOf(result.getParams().getParamsKeys()));
    }
  }

  /** JMH's own formats cannot be extended, so a proxy passes all else on to one. */
  @SuppressWarnings("unchecked")
  OutputFormat asFormat() {
    InvocationHandler calls =
        (_, method, arguments) -> {
          if (!method.getName().equals("endRun")) {
            return method.invoke(jmh, arguments);
          }
          endRun((Collection<RunResult>) arguments[0]);
          return null;
        };
    Class<?>[] types = {OutputFormat.class};
    return (OutputFormat) Proxy.newProxyInstance(types[0].getClassLoader(), types, calls);
  }

  private void endRun(Collection<RunResult> results) {
    List<List<RunResult>> tables =
        List.copyOf(
            results.stream()
                .collect(groupingBy(Heading::of, LinkedHashMap::new, toList()))
                .values());
    // JMH prints the first table, below its advice on how to read results.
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
}
