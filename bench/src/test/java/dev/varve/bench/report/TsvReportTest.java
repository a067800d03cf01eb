package dev.varve.bench.report;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TsvReportTest {
  private final MadeUpRun run =
      new MadeUpRun("plain").step("varve", "get", 300, 600).step("rocksdb", "get", 100, 100);

  @Test
  void eachStepIsALineAndWhatIsMissingIsNotZero() {
    List<Map<String, String>> rows = rows();

    assertThat(rows).map(row -> row.get("engine")).containsExactly("varve", "rocksdb");
    assertThat(rows.getFirst())
        .containsEntry("suite", "sequence")
        .containsEntry("ops", "1234567")
        .containsEntry("ops_per_sec", "450")
        .containsEntry("cpu_us_per_op", "3.14159")
        .containsEntry("user_write_bytes", "5000")
        .containsEntry("device_read_requests_per_op", "NA")
        .containsEntry("peak_rss_bytes", "NA")
        .containsEntry("varve_ratio_median", "NA");
    assertThat(rows.getLast())
        .containsEntry("varve_ratio_median", "4.5")
        .containsEntry("varve_ratio_max", "6");
  }

  @Test
  void countedSearchesHaveColumnsAndAbsentListsOrObjectsHaveNone() {
    run.with("searches", Map.of("comparisons", 12.5, "table_probes", 3));

    assertThat(rows()).map(row -> row.get("comparisons")).containsExactly("NA", "12.5");
    assertThat(rows().getLast())
        .containsEntry("table_probes", "3")
        .containsEntry("head_comparisons", "NA")
        .doesNotContainKeys("searches", "shape", "slice_cpu_us_per_op");
  }

  @Test
  void eachFindingIsALineOfItsOwnFile() {
    Map<String, Figure> figures = Map.of("varve", Figure.of(450));
    List<Finding> findings =
        List.of(
            new Finding(
                "rate",
                "plain",
                "get",
                Finding.Kind.TARGET,
                figures,
                new Figure(4.5, 3.0, 6.0, 4.0, 4.9),
                "5x",
                false,
                Verdict.MISSED),
            new Finding(
                "size", "plain", "get", Finding.Kind.TARGET, Map.of(), null, "", null, null));

    assertThat(TsvReport.renderFindings(run.results().withFindings(findings)).lines())
        .containsExactly(
            "config\tmeasure\tratio\tratio_min\tratio_max\treference\tmet\tverdict\tvarve",
            "plain\trate\t4.5\t3\t6\t5x\tfalse\tmissed\t450",
            "plain\tsize\tNA\tNA\tNA\t\tNA\tNA\tNA");
  }

  static Stream<Arguments> labels() {
    return Stream.of(
        arguments("größer <b> 8 - 1", "größer <b> 8 - 1"),
        arguments("a\tb\r\nc\\n\u0085", "a\\tb\\r\\nc\\\\n\\u0085"),
        arguments("=1+1", "'=1+1"),
        arguments(" +1", "' +1"),
        arguments("-Xmx1g", "'-Xmx1g"),
        arguments("@SUM(A1)", "'@SUM(A1)"),
        arguments("\"=1+1\"", "'\"=1+1\""));
  }

  @ParameterizedTest
  @MethodSource("labels")
  void aLabelStaysTextInOneCell(String label, String cell) {
    run.having("label", label);

    assertThat(rows()).map(row -> row.get("label")).containsExactly(cell, cell);
  }

  private List<Map<String, String>> rows() {
    List<String[]> lines =
        TsvReport.render(run.results()).lines().map(line -> line.split("\t", -1)).toList();
    String[] names = lines.getFirst();
    assertThat(lines).allMatch(cells -> cells.length == names.length);
    return lines.stream()
        .skip(1)
        .map(cells ->
            IntStream.range(0, names.length).boxed().collect(toMap(i -> names[i], i -> cells[i])))
        .toList();
  }
}
