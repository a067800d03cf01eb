package dev.varve.bench.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsPageTest {
  private static final String REPORT =
      """
      config,step,engine,ops_per_sec,varve_ratio_median,varve_ratio_min,varve_ratio_max,varve_verdict,relative_qps
      warm,get,varve,1234567,NA,NA,NA,NA,NA
      warm,get,rocksdb,411522,3.004,2.5,3.5,faster,NA
      warm,get,varve@old,987654,NA,NA,NA,NA,0.8
      cold,get,varve,12.34,NA,NA,NA,NA,NA
      cold,get,rocksdb,9.876,1.25,1.25,1.25,undecided,NA
      """;

  private static final String SCORES =
      """
      "Benchmark","Score","Unit","Param: runs"
      "dev.varve.Merge.next",21.5,"ns/op",3
      "dev.varve.Merge.next",33.333,"ns/op",7
      "dev.varve.Merge.next:comparisons",1.2,"#/op",7
      """;

  @TempDir Path folder;

  @Test
  void takesEachFigureFromItsRun() throws IOException {
    assertThat(fill("{{ratio a warm/get}}, {{ratio a cold/get}}"))
        .isEqualTo("3.00 (2.50 to 3.50), 1.25 ?");
    assertThat(fill("{{pair a warm/get ops_per_sec}}, {{pair a cold/get ops_per_sec}}"))
        .isEqualTo("1,230,000 / 412,000, 12.3 / 9.88");
    assertThat(fill("{{quotient a cold/get ops_per_sec}}")).isEqualTo("1.25");
    assertThat(fill("{{older a warm/get}}")).isEqualTo("1.25 to 1.25");
    assertThat(fill("{{finding a varve cold/reads per get}}")).isEqualTo("0.96");
    assertThat(fill("{{findings a cold/reads per get}}")).isEqualTo("0.96 / 1.50");
    assertThat(fill("{{score a Merge.next runs=7}}")).isEqualTo("33.3");
    assertThat(fill("{{score a Merge.next:comparisons runs=7}}")).isEqualTo("1.20");
    assertThat(fill("{{text a took (.*)}}")).isEqualTo("$3 ms");
  }

  @Test
  void refusesAFigureThatIsMissingOrAmbiguous() {
    assertThatThrownBy(() -> fill("{{ratio a get}}")).hasMessageContaining("2 rows for get");
    assertThatThrownBy(() -> fill("{{ratio a put}}")).hasMessageContaining("0 rows for put");
    assertThatThrownBy(() -> fill("{{score a Merge.next}}")).hasMessageContaining("2 rows for");
    assertThatThrownBy(() -> fill("{{text a gave (.*)}}")).hasMessageContaining("lacks gave");
  }

  @Test
  void aLineKeepsItsFiguresUnlessAllItsRunsAreThere() throws IOException {
    List<String> template =
        List.of("New words", "a: {{quotient a cold/get ops_per_sec}}", "Both: {{older a,b get}}");
    assertThat(ResultsPage.update(template, List.of("Old words", "a: 7", "Both: 8 to 9"), runs()))
        .containsExactly("New words", "a: 1.25", "Both: 8 to 9");
    assertThatThrownBy(() -> ResultsPage.update(template, List.of("", "", "Other: 8"), runs()))
        .hasMessage("Line 3 is not on the page yet, and needs the runs [a, b]");
  }

  @Test
  void refusesARunWhoseRocksDbHadNoJemalloc() throws IOException {
    Path output = folder.resolve("a.txt");
    Files.writeString(output, "varve    allocator: system\nrocksdb  allocator: jemalloc\n");
    ResultsPage.requireJemalloc(folder, "a");
    for (String weak : List.of("Ready\nrocksdb  allocator: system", "Medians. jemalloc: false")) {
      Files.writeString(output, weak);
      assertThatThrownBy(() -> ResultsPage.requireJemalloc(folder, "a"))
          .hasMessageContaining("no jemalloc in the run a");
    }
  }

  @Test
  void thePageDiffersFromItsTemplateOnlyInFigures() throws IOException {
    List<String> patterns =
        Files.readAllLines(Path.of("..").resolve(ResultsPage.TEMPLATE)).stream()
            .map(ResultsPage::patternOf)
            .toList();
    assertThat(Files.readAllLines(Path.of("..").resolve(ResultsPage.PAGE)))
        .zipSatisfy(patterns, (line, pattern) -> assertThat(line).matches(pattern));
  }

  private String fill(String template) throws IOException {
    return ResultsPage.fill(template, runs());
  }

  private Runs runs() throws IOException {
    Path run = Files.createDirectories(folder.resolve("a"));
    Files.writeString(run.resolve("report.tsv"), REPORT.replace(',', '\t'));
    Files.writeString(
        run.resolve("findings.tsv"),
        "config\tmeasure\tvarve\trocksdb\ncold\treads per get\t0.9637\t1.5\n");
    Files.writeString(folder.resolve("a.csv"), SCORES);
    Files.writeString(folder.resolve("a.txt"), "It took $3 ms\n");
    return new Runs(folder);
  }
}
