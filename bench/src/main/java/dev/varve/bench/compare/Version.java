package dev.varve.bench.compare;

import com.google.gson.JsonParseException;
import dev.varve.bench.report.ResultFolder;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One side of a comparison: a run, or repeats of one. */
public record Version(String name, List<Results> runs) {

  /**
   * Reads the run in a folder, or else those in its subfolders.
   *
   * @throws IllegalArgumentException if there is none, or one is not what the lab writes
   */
  public static Version read(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException(folder + " is not a folder");
    }
    List<Results> runs = new ArrayList<>();
    for (Path file : resultFiles(folder)) {
      runs.add(parse(file));
    }
    if (runs.isEmpty()) {
      throw new IllegalArgumentException(
          folder + " has no " + ResultFolder.RESULTS + "; give it to varve bench --out first");
    }
    for (Results run : runs) {
      List<String> differences = Differences.ofOptions(runs.getFirst(), run);
      if (!differences.isEmpty()) {
        throw new IllegalArgumentException(
            "the runs in " + folder + " are not repeats: " + String.join(", ", differences));
      }
    }
    return new Version(folder.toString(), runs);
  }

  Results first() {
    return runs.getFirst();
  }

  /** The steps of its stores, in the order in which they ran. */
  List<StepName> keys() {
    return runs.stream()
        .flatMap(run -> run.steps().stream())
        .filter(result -> !result.isBaseline())
        .map(result -> new StepName(result.engine(), result.config(), result.step()))
        .distinct()
        .toList();
  }

  /** The step's result in each run that has it. */
  List<StepResult> results(StepName key) {
    return runs.stream()
        .flatMap(run -> run.find(key.engine(), key.config(), key.step()).stream())
        .toList();
  }

  private static List<Path> resultFiles(Path folder) throws IOException {
    Path own = folder.resolve(ResultFolder.RESULTS);
    if (Files.exists(own)) {
      return List.of(own);
    }
    try (Stream<Path> repeats = Files.list(folder)) {
      return repeats
          .map(it -> it.resolve(ResultFolder.RESULTS))
          .filter(Files::exists)
          .sorted()
          .toList();
    }
  }

  private static Results parse(Path file) throws IOException {
    String problem = file + " is not the results of varve bench";
    Results run;
    try {
      run = Results.fromJson(Files.readString(file));
    } catch (JsonParseException | CharacterCodingException e) {
      throw new IllegalArgumentException(problem, e);
    }
    if (!isWhole(run)) {
      throw new IllegalArgumentException(problem);
    }
    return run;
  }

  /** Gson leaves what a file lacks as null. */
  private static boolean isWhole(Results run) {
    return run != null
        && present(run.environment(), run.options(), run.configs(), run.steps())
        && run.steps().stream().allMatch(Version::isWhole);
  }

  private static boolean isWhole(StepResult result) {
    return result != null
        && present(result.engine(), result.config(), result.step(), result.totals())
        && present(result.perOp(), result.sliceOpsPerSec(), result.intervalOpsPerSec())
        && result.opsPerSec() > 0;
  }

  private static boolean present(Object... parts) {
    return Stream.of(parts).allMatch(part -> part != null);
  }
}
