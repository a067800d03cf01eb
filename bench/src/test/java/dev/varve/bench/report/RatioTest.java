package dev.varve.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RatioTest {
  @Test
  void isTheMedianOfPairsSoThatOneDisturbedSliceDoesNotMoveIt() {
    Ratio ratio =
        Ratio.of(
            "cached",
            "readrandom",
            "rocksdb",
            List.of(200.0, 900.0, 120.0, 300.0),
            List.of(100.0, 10.0, 120.0, 100.0));

    assertThat(ratio).isEqualTo(new Ratio("cached", "readrandom", "rocksdb", 2.5, 1, 90, 4));
  }

  @Test
  void aCompactionIsNotSetBesideAnEngineThatHasNone() {
    MadeUpRun run = new MadeUpRun("plain");
    for (String engine : List.of("varve", "rocksdb", "lmdb")) {
      run.step(engine, "compact", 1).with("ops", 1).step(engine, "get", 1);
    }

    assertThat(run.results().ratios())
        .map(ratio -> ratio.step() + " " + ratio.peer())
        .containsExactly("compact rocksdb", "get rocksdb", "get lmdb");
  }
}
