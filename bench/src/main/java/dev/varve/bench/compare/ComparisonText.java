package dev.varve.bench.compare;

import static dev.varve.bench.text.TextTable.plain;

import dev.varve.bench.Labels;
import dev.varve.bench.report.Efficiency;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.Results;
import dev.varve.bench.text.TextTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Lays out comparisons for a terminal: what differs, the relative rates, and what moved. */
public record ComparisonText(Version base, List<Comparison> comparisons) {
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner("\n").add(versions()).add(rates());
    for (Comparison comparison : comparisons) {
      comparison.changes.forEach((key, change) -> {
        if (change.verdict() == Change.Outcome.REGRESSION || !change.moves().isEmpty()) {
          text.add(explanation(comparison.next, key, change));
        }
      });
    }
    return text.add(conclusion()).toString();
  }

  private String versions() {
    TextTable table = new TextTable(_ -> true);
    table.add("base", describe(base));
    for (Comparison comparison : comparisons) {
      Results run = comparison.next.first();
      List<String> differences = new ArrayList<>(Differences.ofOptions(base.first(), run));
      differences.addAll(Differences.ofEnvironment(base.first(), run));
      table.add("new", describe(comparison.next));
      differences.forEach(difference -> table.add("", "  " + plain(difference)));
    }
    return table.toString();
  }

  private static String describe(Version version) {
    String label = version.first().label();
    return plain(version.name() + (label == null ? "" : " (" + label + ")"))
        + (version.runs().size() > 1 ? ", " + version.runs().size() + " runs" : "")
        + (version.runs().stream().allMatch(Results::complete) ? "" : ", unfinished")
        + (version.runs().stream().anyMatch(run -> run.busy() != null)
            ? ", on a busy machine"
            : "");
  }

  private String rates() {
    List<String> headings = new ArrayList<>(List.of("step", "base ops/s"));
    comparisons.forEach(comparison -> headings.add(plain(comparison.next.name())));
    TextTable table = new TextTable(column -> column != 1);
    table.add(headings);
    for (StepName key : comparedKeys()) {
      List<String> cells =
          new ArrayList<>(List.of(name(key), Figures.format(Change.meanRate(base.results(key)))));
      comparisons.forEach(comparison -> cells.add(cell(comparison.changes.get(key))));
      table.add(cells);
    }
    return table.toString();
  }

  /** Engine by engine, with the steps that some version lacks. */
  private List<StepName> comparedKeys() {
    List<String> engines =
        comparisons.stream()
            .flatMap(comparison -> comparison.changes.keySet().stream())
            .map(StepName::engine)
            .distinct()
            .toList();
    return base.keys().stream()
        .filter(key -> engines.contains(key.engine()))
        .sorted(Comparator.comparingInt(key -> engines.indexOf(key.engine())))
        .toList();
  }

  private static String cell(@Nullable Change change) {
    if (change == null) {
      return "not run";
    }
    Double margin = change.margin();
    String verdict = Labels.of(change.verdict());
    return String.format(
        Locale.ROOT,
        "%.2f %-7s %s",
        change.relativeQps(),
        margin == null ? "+-?" : "+-" + Math.round(100 * (margin - 1)) + "%",
        change.verdict() == Change.Outcome.REGRESSION ? verdict.toUpperCase(Locale.ROOT) : verdict);
  }

  private String explanation(Version version, StepName key, Change change) {
    return String.format(
        Locale.ROOT,
        "%s in %s, at %.2f of the base's rate:\n%s",
        name(key),
        plain(version.name()),
        change.relativeQps(),
        Efficiency.inWords(change.moves()));
  }

  private String conclusion() {
    long regressions = comparisons.stream().mapToLong(Comparison::regressions).sum();
    boolean repeated =
        base.runs().size() > 1 && comparisons.stream().allMatch(it -> it.next.runs().size() > 1);
    long undecided = comparisons.stream().mapToLong(it -> it.count(Change.Outcome.UNDECIDED)).sum();
    return (regressions == 0 ? "No regression." : "Regressions: " + regressions + ".")
        + (undecided == 0 ? "" : " Undecided: " + undecided + ".")
        + (comparisons.stream().anyMatch(it -> it.isQuick) ? " A quick run gives no verdicts." : "")
        + (comparisons.stream().anyMatch(Comparison::isUnfinished)
            ? " But a new run is unfinished."
            : "")
        + (repeated ? "" : " A single run shows only the noise within it; repeats show the rest.");
  }

  private String name(StepName key) {
    String config = base.first().configs().size() > 1 ? key.config() + " " : "";
    return plain(key.engine() + " " + config + key.step());
  }
}
