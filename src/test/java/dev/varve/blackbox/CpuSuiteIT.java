package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuSuiteIT {
  @TempDir Path folder;

  @Test
  void printsCountsBesideTheModelForThreeEngines() throws Exception {
    String report =
        new Cli(folder)
            .shell(
                """
                "$VARVE" bench cpu --quick --keys 4096 --duration 10ms --dir stores --out results \\
                  --jvm-option=-XX:TieredStopAtLevel=1 --jvm-option=-XX:+UseSerialGC
                """)
            .succeeds();

    String positive = " +(?!0\\.00)[\\d.,]+";
    assertThat(report)
        .containsPattern("measure +varve +rocksdb +lmdb")
        .containsPattern("get: CPU us" + positive.repeat(3))
        .containsPattern("get: comparisons" + positive.repeat(3))
        .containsPattern("get: table probes" + positive.repeat(2) + " +0\\.00")
        .containsPattern(
            "seek: comparisons, model" + positive.repeat(2) + " +12\\.0 ") // 2^12 keys.
        .containsPattern("next: comparisons" + positive.repeat(2) + " +0\\.00");
    assertThat(folder.resolve("results/results.json")).content().contains("model_comparisons");
  }
}
