package dev.varve.bench.report;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.text.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays out a run for a terminal: its set-up, speeds, costs and findings. */
public final class ResultTable {
  private static final double MIB = 1 << 20;

  /** A figure of a step, in the unit that its heading names. */
  private record Metric(
      String heading, Function<StepResult, @Nullable Number> figure, double unit) {}

  private static final List<Metric> SPEEDS =
      List.of(
          new Metric("ops/s", StepResult::opsPerSec, 1),
          new Metric("CPU us/op", StepResult::cpuUsPerOp, 1),
          new Metric("p99 us", StepResult::p99Us, 1));
  private static final List<Metric> COSTS =
      List.of(
          new Metric("reads/op", step -> step.perOp(Counter.DEVICE_READ_REQUESTS), 1),
          new Metric("write amp", StepResult::writeAmplification, 1),
          new Metric("disk MiB", StepResult::diskBytes, MIB),
          new Metric("RSS MiB", StepResult::peakRssBytes, MIB),
          new Metric("cached", StepResult::cachedShare, 1));

  /** A line of the tables of steps. */
  private record Row(String config, String step) {}

  private final Results results;
  private final List<String> engines;
  private final List<Row> rows;
  private final boolean namesConfigs;

  private ResultTable(Results results) {
    this.results = results;
    List<StepResult> ofStores =
        results.steps().stream().filter(step -> !step.isBaseline()).toList();
    engines = ofStores.stream().map(StepResult::engine).distinct().toList();
    rows =
        results.configs().stream()
            .flatMap(
                config -> ofStores.stream().filter(step -> step.config().equals(config.name())))
            .map(step -> new Row(step.config(), step.step()))
            .distinct()
            .toList();
    namesConfigs = results.configs().size() > 1;
  }

  public static String render(Results results) {
    if (results.options().suite() == Suite.SPEED) {
      return SetUpTable.render(results)
          + "\n"
          + TargetTable.render(results)
          + VersionTable.render(results);
    }
    ResultTable table = new ResultTable(results);
    return String.join(
            "\n",
            SetUpTable.render(results),
            table.steps(SPEEDS, results.ratios().stream().anyMatch(ratio -> !ratio.isOfVersions())),
            table.steps(COSTS, false),
            table.findings())
        + VersionTable.render(results);
  }

  /** Two engines share a line. More would be too wide for that, so each gets its own. */
  private String steps(List<Metric> metrics, boolean withRatios) {
    boolean isWide = engines.size() <= 2;
    List<List<String>> lines = isWide ? List.of(engines) : engines.stream().map(List::of).toList();
    List<String> upper = names("config", "step");
    List<String> lower = names("", "");
    for (Metric metric : metrics) {
      lines.getFirst().forEach(_ -> upper.add(metric.heading()));
      lines.getFirst().forEach(engine -> lower.add(isWide ? TextTable.plain(engine) : ""));
    }
    upper.add(withRatios ? "ratio of rates" : "");
    lower.add(withRatios ? "(least-greatest)" : "");
    int names = names("", "").size();
    TextTable table = new TextTable(column -> column < names || column == upper.size() - 1);
    table.add(upper);
    table.add(lower);
    for (Row row : rows) {
      for (List<String> line : lines) {
        String engine = isWide ? "" : " " + TextTable.plain(line.getFirst());
        List<String> cells = names(row.config(), row.step() + engine);
        metrics.forEach(metric -> line.forEach(it -> cells.add(cell(row, it, metric))));
        cells.add(withRatios ? ratio(row, line) : "");
        if (!cells.get(names).isEmpty() || isWide) {
          table.add(cells);
        }
      }
    }
    return table.toString();
  }

  private List<String> names(String config, String other) {
    return new ArrayList<>(namesConfigs ? List.of(config, other) : List.of(other));
  }

  private String cell(Row row, String engine, Metric metric) {
    Optional<StepResult> step = results.find(engine, row.config(), row.step());
    if (step.isEmpty()) {
      return "";
    }
    Number figure = metric.figure().apply(step.get());
    return figure == null ? Figures.MISSING : Figures.format(figure.doubleValue() / metric.unit());
  }

  private String ratio(Row row, List<String> peers) {
    return results.ratios().stream()
        .filter(ratio -> row.equals(new Row(ratio.config(), ratio.step())))
        .filter(ratio -> !ratio.isOfVersions() && peers.contains(ratio.peer()))
        .map(ratio ->
            (engines.size() > 2 ? TextTable.plain(ratio.engine()) + " at " : "") + ratio.format())
        .collect(joining(", "));
  }

  private String findings() {
    if (results.findings().isEmpty()) {
      return "";
    }
    List<String> columns =
        Stream.concat(
                engines.stream(),
                results.findings().stream().flatMap(finding -> finding.figures().keySet().stream()))
            .distinct()
            .toList();
    List<String> headings = names("config", "measure");
    int names = headings.size();
    headings.addAll(columns);
    headings.addAll(List.of("ratio", "met", "target, model or published"));
    TextTable table = new TextTable(column -> column < names || column >= headings.size() - 2);
    table.add(headings);
    for (Finding finding : results.findings()) {
      List<String> cells = names(finding.config(), finding.measure());
      columns.forEach(engine -> cells.add(format(finding.figures().get(engine), "")));
      if (finding.figures().isEmpty()) {
        cells.set(names, Figures.MISSING);
      }
      cells.add(format(finding.ratio(), "x"));
      cells.add(
          finding.met() != null
              ? (finding.met() ? "yes" : "NO")
              : finding.verdict() == null ? "" : "undecided");
      cells.add(finding.reference());
      table.add(cells);
    }
    return table.toString();
  }

  private static String format(@Nullable Figure figure, String suffix) {
    return figure == null ? "" : figure.format(suffix);
  }
}
