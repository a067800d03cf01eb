package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JmhIT {
  @TempDir Path folder;

  @Test
  void runsForksAndReportsWhatTheyCount() throws Exception {
    String report =
        varve()
            .shell(
                """
                "$VARVE" jmh Bloom -f 1 -wi 0 -i 1 -r 10ms \\
                  -p access=DEPENDENT -p order=ORDERED -p filters=1 -rf json -rff results.json
                """)
            .succeeds();
    assertThat(report)
        .containsPattern("BloomBenchmark.probe:falsePositives .* [01]\\.\\d+ +%")
        .containsPattern(
            "DEPENDENT +ORDERED +1 +10( +-?\\d+\\.\\d){3} +(\\d+\\.\\d|unknown) +undecided\n");
    assertThat(folder.resolve("results.json")).content().contains("falsePositives");
  }

  @Test
  void listsAndHelps() throws Exception {
    assertThat(varve().run("jmh", "-l", "Merge").succeeds())
        .contains("MergeBenchmark.seek")
        .doesNotContain("Bloom");
    assertThat(varve().run("jmh", "-h").succeeds()).contains("Examples", "-prof <profiler>");
  }

  @Test
  void refusesWhatCannotRun() throws Exception {
    varve().run("jmh", "Bloom", "Blum").failsWith(2, "no benchmark matches 'Blum'");
    varve().run("jmh", "Merge", "-p", "run=3").failsWith(2, "'run'", "runs");
    varve().run("jmh", "-i", "many").failsWith(2, "many", "varve jmh -h");
  }

  @Test
  void aFailedBenchmarkFailsTheCommand() throws Exception {
    Cli.Result result = varve().run("jmh", "KeyBenchmark", "-f", "0", "-p", "sharedPercent=100");
    assertThat(result.exitCode()).isEqualTo(4);
    assertThat(result.err()).contains("varve: Keys must share less than their length");
    assertThat(folder).isDirectoryNotContaining("glob:**/varve-jmh-*");
  }

  /** JMH locks a file in the temp folder, so each test has its own. */
  private Cli varve() {
    return new Cli(folder).with("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
  }
}
