package dev.varve.bench.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.suite.Suite;
import dev.varve.bench.suite.Trial;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeedSelectionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fwdrange          | 5 | integer.cached [varve, rocksdb] load compact fwdrange
          readoverwritten.2 | 5 | integer.cached [varve, rocksdb, rocksdb-row-cache, lmdb] load compact overwritesome*3 readoverwritten.2
          fillseq           | 5 | integer.writes [varve, rocksdb] fillseq*3
          overwriteandwait  | 5 | integer.writes [varve, rocksdb] fillseq overwriteandwait*3
          mergedscan        | 3 | integer.merged [varve] deal mergedscan
          growth.open       | 2 | tenfold.small [varve, rocksdb] growth.load growth.open*3
          """)
  void aSingleRowRunsWithOnlyWhatItNeeds(String step, int trials, String first) {
    assertThat(TinyRun.of(Suite.SPEED, 50, List.of(), step).trials())
        .hasSize(trials)
        .map(SpeedSelectionTest::inWords)
        .startsWith(first);
  }

  @Test
  void anEngineThatIsNamedJoinsAllButAnothersOwnConfigurations() {
    List<String> engines = List.of("lmdb", "rocksdb@9.7.3", "varve@old");

    assertThat(TinyRun.of(Suite.SPEED, 50, engines, "fwdrange", "mergedscan").trials())
        .map(SpeedSelectionTest::inWords)
        .startsWith(
            "integer.cached [lmdb, rocksdb@9.7.3, varve@old] load compact fwdrange",
            "integer.merged [varve@old] deal mergedscan");
  }

  private static String inWords(Trial trial) {
    return trial.steps().stream()
        .map(step -> step.name() + (step.rounds() > 1 ? "*" + step.rounds() : ""))
        .collect(joining(" ", trial.configs().getFirst().name() + " " + trial.engines() + " ", ""));
  }
}
