package dev.varve.bench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WrongAnswerTest {
  @Test
  void aRowThatIsNotThereFailsTheStepWithItsEngineAndCause(@TempDir Path folder)
      throws IOException {
    RunOptions options = TinyRun.of(Suite.SEQUENCE, 1, List.of("varve"));
    Step read = options.trials().getFirst().step("readrandom");

    try (Workspace workspace = new Workspace(folder, options.trials())) {
      RemoteStore unloaded =
          new Lineup(
                  workspace,
                  options,
                  0,
                  null,
                  new EngineJars(List.of(), options.engines()),
                  _ -> {})
              .stores.getFirst();
      assertThatThrownBy(() -> unloaded.measure(read, new Turn(List.of(1L), 1, 0, 1)))
          .isInstanceOf(BenchException.class)
          .hasMessage("varve failed while running readrandom: row 0 is missing");
    }
    assertThat(folder).isEmptyDirectory();
  }
}
