package dev.varve.bench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Step;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import dev.varve.bench.workload.Ycsb;
import dev.varve.options.Durability;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialRunnerTest {
  private static final int ROWS = 50;
  private static final List<String> VARVE = List.of("varve");

  private final List<String> turns = new ArrayList<>();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "7, 8, row 7 has a wrong value",
    "50, 50, a scan gave a row that was never written",
  })
  void aStoreThatOverwritesLeftWithAWrongRowFailsAtTheEnd(int row, int valueOf, String cause)
      throws IOException {
    RunOptions options = TinyRun.of(Suite.SEQUENCE, ROWS, VARVE, "overwritesome");
    Trial trial = options.trials().getFirst();
    try (LocalStore store = new LocalStore(folder, trial.configs().getFirst(), turns)) {
      TrialRunner runner = runner(options, store);
      for (Step step : trial.steps()) {
        runner.run(step);
      }
      runner.checkRows();

      put(store, row, valueOf);

      assertThatExceptionOfType(BenchException.class)
          .isThrownBy(runner::checkRows)
          .withMessage(cause);
    }
  }

  @Test
  void soDoesOneThatLacksItsLastRow() throws IOException {
    RunOptions options = TinyRun.of(Suite.SEQUENCE, ROWS, VARVE, "overwritesome");
    try (LocalStore store =
        new LocalStore(folder, options.trials().getFirst().configs().getFirst(), turns)) {
      TrialRunner runner = runner(options, store);

      runner.run(
          new Step.Write(
              "all-but-one", Writes::sequential, 1, (ROWS - 1.0) / ROWS, true, 1, false));

      assertThatExceptionOfType(BenchException.class)
          .isThrownBy(runner::checkRows)
          .withMessage("a scan from row 0 gave 49 rows, not 50");
    }
  }

  @Test
  void repeatedLoadsStartFromNewStoresWhichTakeTurnsToGoFirst() throws IOException {
    RunOptions options = TinyRun.of(Suite.SPEED, ROWS, VARVE, "fillseq");
    List<Trial> trials = options.trials();
    try (LocalStore a =
            new LocalStore(folder.resolve("a"), trials.get(0).configs().getFirst(), turns);
        LocalStore b =
            new LocalStore(folder.resolve("b"), trials.get(1).configs().getFirst(), turns)) {
      List<StepResult> results = runner(options, a, b).run(trials.getFirst().step("fillseq"));

      String first = "fillseq new " + a.config();
      String second = "fillseq new " + b.config();
      assertThat(turns).containsExactly(first, second, second, first, first, second);
      assertThat(results.getFirst().ops()).isEqualTo(3 * ROWS);
      assertThat(results.getFirst().sliceCpuUsPerOp()).hasSize(3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "fillseq, 0, 3",
    "fillseq, 4, 5",
    "fillseq, 99, 9",
    "readrandom, 99, 9",
    "overwritesome, 99, 3"
  })
  void aStepGoesOnWhileItIsUndecidedUnlessThatWouldChangeTheTree(
      String step, int pairsNeeded, int pairsRun) throws IOException {
    RunOptions options = TinyRun.of(Suite.SEQUENCE, ROWS, VARVE, step);
    Trial trial = options.trials().getFirst();
    try (LocalStore store = new LocalStore(folder, trial.configs().getFirst(), turns)) {
      TrialRunner runner =
          runner(options, soFar -> soFar.getFirst().sliceOpsPerSec().size() < pairsNeeded, store);
      List<StepResult> last = List.of();
      for (Step each : trial.steps()) {
        last = runner.run(each);
      }

      assertThat(last.getFirst().sliceOpsPerSec()).hasSize(pairsRun);
    }
  }

  @Test
  void ycsbReadsItsInsertsAndMissesOneThatIsLost() throws IOException {
    RunOptions options = TinyRun.of(Suite.YCSB, ROWS, VARVE);
    Trial trial = options.trials().getFirst();
    try (LocalStore store = new LocalStore(folder, trial.configs().getFirst(), turns)) {
      TrialRunner runner = runner(options, store);
      for (Step step : trial.steps()) {
        runner.run(step);
      }
      Workload inserts = Ycsb::inserts;
      runner.run(new Step.Write("inserts", inserts, 4, 3, false, 1, false));
      runner.checkRows();

      Workload forgetful = (_, dataset, random) -> Ycsb.inserts(mock(), dataset, random);
      runner.run(new Step.Write("lost", forgetful, 1, 1.0 / ROWS, false, 1, false));
      assertThatExceptionOfType(BenchException.class)
          .isThrownBy(runner::checkRows)
          .withMessageContaining("rows, not");
    }
  }

  /** It drops every write. */
  private static Client mock() {
    return (Client)
        Proxy.newProxyInstance(
            Client.class.getClassLoader(), new Class<?>[] {Client.class}, (_, _, _) -> null);
  }

  private static TrialRunner runner(RunOptions options, Contender... stores) {
    return runner(options, _ -> false, stores);
  }

  private static TrialRunner runner(
      RunOptions options, Predicate<List<StepResult>> isUndecided, Contender... stores) {
    List<Trial> trials = options.trials();
    return new TrialRunner(
        options,
        trials.getFirst(),
        List.of(stores),
        null,
        new Progress(_ -> {}, trials),
        isUndecided);
  }

  private static void put(LocalStore store, int row, int valueOf) {
    Dataset dataset = new Dataset(ROWS, 20, 400, 1);
    byte[] value = dataset.newValue();
    dataset.writeValue(valueOf, 0, value);
    try (Client client = store.runner.engine().newClient(Durability.PROCESS_CRASH)) {
      client.put(dataset.key(row, dataset.newKey()), value);
    }
  }
}
