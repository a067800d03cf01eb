package dev.varve.bench.report;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.text.TextTable;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rate of each version of an engine over that of its first, and the costs that moved. */
final class VersionTable {
  private VersionTable() {}

  /** Empty unless the run has several versions of some engine. */
  static String render(Results results) {
    List<Ratio> ratios = results.ratios().stream().filter(Ratio::isOfVersions).toList();
    if (ratios.isEmpty()) {
      return "";
    }
    Function<Ratio, String> rowOf =
        it -> (results.configs().size() > 1 ? it.config() + " " : "") + it.step();
    List<String> versions = ratios.stream().map(Ratio::engine).distinct().toList();
    TextTable table = new TextTable(_ -> true);
    table.add(line("relative QPS", versions, TextTable::plain));
    table.add(
        line("over", versions, version -> TextTable.plain(cell(ratios, version, Ratio::peer))));
    for (String row : ratios.stream().map(rowOf).distinct().toList()) {
      List<Ratio> own = ratios.stream().filter(it -> rowOf.apply(it).equals(row)).toList();
      table.add(line(row, versions, version -> cell(own, version, Ratio::format)));
    }
    StringJoiner text = new StringJoiner("\n", "\n", "").add(table.toString());
    for (Ratio ratio : ratios) {
      List<Efficiency.Move> moves = requireNonNull(ratio.moves());
      if (!moves.isEmpty() || ratio.verdict() == Verdict.SLOWER) {
        text.add(
            "%s in %s, at %s:\n%s"
                .formatted(
                    rowOf.apply(ratio),
                    TextTable.plain(ratio.engine()),
                    ratio.format(),
                    Efficiency.inWords(moves)));
      }
    }
    return text.toString();
  }

  private static List<String> line(
      String name, List<String> versions, Function<String, String> cell) {
    return Stream.concat(Stream.of(name), versions.stream().map(cell)).toList();
  }

  private static String cell(List<Ratio> ratios, String version, Function<Ratio, String> text) {
    return ratios.stream()
        .filter(it -> it.engine().equals(version))
        .map(text)
        .findFirst()
        .orElse("");
  }
}
