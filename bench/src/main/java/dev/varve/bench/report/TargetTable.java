package dev.varve.bench.report;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.text.TextTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Findings as one grid: a line for each measure, and a column for each group of configurations. */
final class TargetTable {
  private static final String LEGEND =
      """
      A figure with an x is Varve's over RocksDB's, or over the peer named. With a range it is the median
      of pairs. Any other figure is Varve's own. * marks a missed target, and ? an undecided one.
      With other values than those of 400 bytes, the target for rates and CPU is to be ahead.
      """;

  private TargetTable() {}

  static String render(Results results) {
    List<Finding> findings = results.findings();
    if (findings.isEmpty()) {
      return "No step with a target has run.\n";
    }
    List<String> columns =
        results.configs().stream()
            .map(config -> Labels.groupOf(config.name()))
            .distinct()
            .filter(column -> findings.stream().anyMatch(finding -> isIn(column, finding)))
            .toList();
    TextTable table = new TextTable(_ -> true);
    table.add(Stream.concat(Stream.of("step", "target"), columns.stream()).toList());
    findings.stream()
        .collect(groupingBy(Finding::measure, LinkedHashMap::new, Collectors.toList()))
        .forEach((measure, line) ->
            table.add(
                Stream.concat(
                        Stream.of(measure, line.getFirst().reference()),
                        columns.stream().map(column -> cell(line, column)))
                    .toList()));
    return table + "\n" + LEGEND + tally(findings);
  }

  private static String cell(List<Finding> line, String column) {
    return line.stream()
        .filter(finding -> isIn(column, finding))
        .findFirst()
        .map(finding ->
            figure(finding)
                + (finding.verdict() == Verdict.UNDECIDED
                    ? " ?"
                    : finding.verdict() == Verdict.MISSED ? " *" : ""))
        .orElse("");
  }

  private static String figure(Finding finding) {
    if (finding.ratio() != null) {
      return finding.ratio().format("x");
    }
    Figure own = finding.figures().get(EngineKind.VARVE.label());
    return own == null ? Figures.MISSING : own.format("");
  }

  private static String tally(List<Finding> findings) {
    Function<@Nullable Verdict, Long> count =
        verdict -> findings.stream().filter(it -> it.verdict() == verdict).count();
    return "Targets: %s met, %s missed, %s undecided, %s not judged.\n"
        .formatted(
            count.apply(Verdict.MET),
            count.apply(Verdict.MISSED),
            count.apply(Verdict.UNDECIDED),
            count.apply(null));
  }

  private static boolean isIn(String column, Finding finding) {
    return Labels.groupOf(finding.config()).equals(column);
  }
}
