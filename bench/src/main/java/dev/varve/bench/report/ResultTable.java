package dev.varve.bench.report;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.suite.RunOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Lays out a run for a terminal: its set-up, then the engines side by side. */
public final class ResultTable {
  private ResultTable() {}

  public static String render(Results results) {
    List<Column> columns = new ArrayList<>();
    columns.addAll(perEngine(results, "ops/s", StepResult::opsPerSec));
    columns.addAll(perEngine(results, "CPU us/op", StepResult::cpuUsPerOp));
    columns.addAll(perEngine(results, "p99 us", StepResult::p99Us));
    if (!results.ratios().isEmpty()) {
      Stream<String> ratios =
          results.ratios().stream().map(ratio -> Figures.format(ratio.median()) + "x");
      columns.add(Column.of("ratio", "of rates", ratios));
    }

    Column names = Column.of("", "step", results.steps().stream().map(StepResult::step).distinct());
    StringBuilder text = new StringBuilder(setUp(results)).append('\n');
    for (int row = 0; row < names.cells().size(); row++) {
      text.append(names.cells().get(row)).append(names.padding(row));
      for (Column column : columns) {
        text.append("  ").append(column.padding(row)).append(column.cells().get(row));
      }
      text.append('\n');
    }
    return text.toString();
  }

  private static List<Column> perEngine(
      Results results, String unit, ToDoubleFunction<StepResult> figure) {
    List<Column> columns = new ArrayList<>();
    for (EngineKind engine : results.options().engines()) {
      Stream<String> cells =
          results.steps().stream()
              .filter(step -> step.engine().equals(engine.label()))
              .map(step -> Figures.format(figure.applyAsDouble(step)));
      columns.add(Column.of(unit, engine.label(), cells));
    }
    return columns;
  }

  private static String setUp(Results results) {
    RunOptions options = results.options();
    Environment machine = results.environment();
    return String.format(
        Locale.ROOT,
        """
        run      %s, %s, %,d keys of %d + %d bytes, %d thread(s), %s per engine
        machine  %s, %d cores, %s, %s, Java %s
        %s\
        """,
        options.suite().name().toLowerCase(Locale.ROOT),
        options.config(),
        options.keys(),
        options.keyBytes(),
        options.valueBytes(),
        options.threads(),
        Figures.mebibytes((double) options.settings().memoryBytes()),
        machine.cpu(),
        machine.cores(),
        machine.os(),
        machine.fileSystem(),
        machine.java(),
        machine.engines().entrySet().stream()
            .map(engine -> "%-8s %s\n".formatted(engine.getKey(), inWords(engine.getValue())))
            .collect(joining()));
  }

  private static String inWords(Map<String, String> facts) {
    return facts.entrySet().stream()
        .map(fact -> fact.getKey().replace('_', ' ') + ": " + fact.getValue())
        .collect(joining(", "));
  }

  private record Column(List<String> cells) {
    static Column of(String upperHeading, String lowerHeading, Stream<String> figures) {
      return new Column(Stream.concat(Stream.of(upperHeading, lowerHeading), figures).toList());
    }

    String padding(int row) {
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      return " ".repeat(width - cells.get(row).length());
    }
  }
}
