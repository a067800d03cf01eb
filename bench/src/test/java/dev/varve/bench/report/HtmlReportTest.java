package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.Gson;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens reports in headless Chromium, and is skipped where that is not installed. */
class HtmlReportTest {
  private static final String LABEL =
      "</script><img src=x onerror=alert(1)><!--<script> {{library}} $1 \\ \"größer\" &amp;";

  /** Runs after the page's own scripts: presses every button, and notes what it sees. */
  private static final String READER =
      """
      <script>
      const seen = { text: [], drawn: [], blank: 0, cut: [] };
      const look = () => {
        seen.text.push(document.body.innerText);
        for (const figure of document.querySelectorAll("figure")) {
          const labels = [...figure.querySelectorAll("svg text")].map((it) => it.textContent);
          seen.drawn.push([figure.closest("section").id, figure.firstChild.textContent, ...labels].join("|"));
          const frame = figure.querySelector("svg").getBoundingClientRect();
          for (const text of figure.querySelectorAll("svg text")) {
            const box = text.getBoundingClientRect();
            if (box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom) seen.cut.push(text.textContent);
          }
          seen.blank += figure.querySelector("svg path") ? 0 : 1;
        }
      };
      look();
      document.querySelectorAll("button").forEach((button) => { button.click(); look(); });
      seen.label = document.querySelector(".label")?.textContent;
      seen.notices = document.querySelector("footer").textContent;
      seen.links = document.querySelectorAll("[src], link, [href]:not([href^='#'])").length;
      document.documentElement.dataset.seen =
        btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(
          { ...seen, text: [...new Set(seen.text.join("\\n").split("\\n"))].join("\\n"), drawn: [...new Set(seen.drawn)] }))));
      </script>
      """;

  record Seen(
      String text,
      List<String> drawn,
      int blank,
      List<String> cut,
      String label,
      String notices,
      int links) {}

  @TempDir Path folder;

  @Test
  void everyChartIsDrawnOfflineAndALabelStaysText() throws Exception {
    Finding finding =
        new Finding(
            "efficiency",
            "plain",
            "get",
            Finding.Kind.PUBLISHED,
            Map.of("varve", Figure.of(0.91)),
            null,
            "published: 0.84",
            null,
            null);
    Results results =
        new MadeUpRun("plain")
            .having("label", LABEL)
            .having("options.keys_from", LABEL)
            .step("varve", "get", 400, 450, 500)
            .step("rocksdb", "get", 100, 100, 100)
            .results()
            .withFindings(List.of(finding));

    Seen page = open(results);

    assertThat(page.cut()).isEmpty();
    assertThat(page.label()).isEqualTo(LABEL);
    assertThat(page.text())
        .contains("ahead of RocksDB in 1 of 1 step", "from " + LABEL, "0.91", "published: 0.84")
        .containsPattern("Missing in this run: .*Device reads per operation");
    assertThat(String.join("\n", page.drawn()))
        .containsPattern("relative-qps\\|Varve over RocksDB.*4\\.50×")
        .containsPattern("throughput-over-time\\|get.*500/s")
        .containsPattern("latency\\|get.*p99")
        .containsPattern("cpu-and-io\\|CPU per operation.*3\\.14 µs")
        .containsPattern("amplification\\|Write amplification.*4\\.00×")
        .containsPattern("shape-of-the-tree\\|Varve.*4 KiB, 1 run, 3 files");
    assertThat(page.notices()).contains("The Apache Software Foundation", "Apache License");
  }

  @Test
  void anUnfinishedRunOfSeveralConfigurationsHasATabForEach() throws Exception {
    Results results =
        new MadeUpRun("first")
            .having("complete", false)
            .step("varve", "get", 300, 600)
            .step("lmdb", "get", 700, 1400)
            .config(LABEL)
            .step("varve", "put", 10, 20)
            .with("shape", null)
            .results();

    Seen page = open(results);

    assertThat(page.text()).contains("did not finish", "behind in 1", LABEL);
    assertThat(page.drawn())
        .anyMatch(chart -> chart.startsWith("throughput-over-time|put"))
        .anyMatch(chart -> chart.startsWith("rates|put") && chart.contains(LABEL));
  }

  @Test
  void aSweepOfVersionsOnABusyMachineHasCurvesAndNoLabelIsCut() throws Exception {
    String step = "revrangewhilewriting-and-then-some";
    MadeUpRun run =
        new MadeUpRun("plain@1")
            .having("options.sweep", Map.of("parameter", "threads"))
            .having("load", Map.of("busy", "the load was 6.9"));
    run.step("varve", step, 100, 100).step("varve@" + LABEL, step, 50, 50).config("plain@4");
    run.step("varve", step, 400, 400).step("varve@" + LABEL, step, 300, 300);

    Seen page = open(run.results());

    assertThat(page.cut()).as("labels that reach beyond their chart").isEmpty();
    assertThat(page.text()).contains("The machine was busy", "the load was 6.9", "behind in 2");
    assertThat(String.join("\n", page.drawn()))
        .containsPattern("curves\\|" + step + ": rate by threads.*400/s")
        .containsPattern("versions\\|.*0\\.50× slower")
        .containsPattern("rates\\|" + step + ": Operations a second.*300/s");
  }

  private Seen open(Results results) throws Exception {
    Optional<Path> chromium =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(directory -> Path.of(directory, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(chromium.isPresent(), "chromium is not on the PATH");
    Path page =
        Files.writeString(folder.resolve("report.html"), HtmlReport.render(results) + READER);
    Path dom = folder.resolve("dom");
    Path log = folder.resolve("log");
    Process browser =
        new ProcessBuilder(
                chromium.get().toString(),
                "--headless",
                "--no-sandbox", // Its sandbox refuses to run as root, as builds often do.
                "--disable-gpu",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--enable-logging=stderr",
                "--user-data-dir=" + folder.resolve("profile"),
                "--window-size=1280,800",
                "--dump-dom",
                page.toUri().toString())
            .redirectOutput(dom.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(browser.waitFor(3, TimeUnit.MINUTES)).as("Chromium ends").isTrue();
    } finally {
      browser.destroy();
    }
    // Script errors and blocked requests go to the console.
    assertThat(Files.readAllLines(log)).noneMatch(line -> line.contains("CONSOLE"));
    Matcher encoded = Pattern.compile("data-seen=\"([^\"]*)\"").matcher(Files.readString(dom));
    assertThat(encoded.find()).as(Files.readString(log)).isTrue();
    Seen seen =
        new Gson()
            .fromJson(new String(Base64.getDecoder().decode(encoded.group(1)), UTF_8), Seen.class);
    assertThat(seen.blank()).as("charts with nothing drawn").isZero();
    assertThat(seen.links()).as("elements that load something").isZero();
    return seen;
  }
}
