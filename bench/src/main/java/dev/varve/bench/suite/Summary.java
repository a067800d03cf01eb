package dev.varve.bench.suite;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.Finding;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.report.Verdict;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws a run's findings from its steps. */
public final class Summary {
  /** With fewer device reads than this per query, most queries did not wait for storage. */
  private static final double IO_BOUND_READS_PER_OPERATION = 0.5;

  /**
   * The least that an IO-bound scan or overwrite must fetch per row, as a share of the row's size.
   * It is reached if half of the rows come from the device, compressed to half.
   */
  private static final double IO_BOUND_SHARE_OF_ROW = 0.25;

  private static final double HELD_SHARE_OF_RATE = 0.95;

  private Summary() {}

  public static List<Finding> of(Results results) {
    List<Sheet> sheets =
        results.configs().stream()
            .map(config -> Sweep.pointOf(config.name()))
            .distinct()
            .map(point -> new Sheet(results, point))
            .toList();
    sheets.forEach(results.options().suite().experiment()::addFindings);
    Sheet checks = new Sheet(results, "");
    for (Trial trial : results.options().trials()) {
      trial.configs().forEach(config -> trial.steps().forEach(step -> check(checks, config, step)));
    }
    // The speed suite prints a table of targets, so it shows a check only if that failed.
    boolean showsAll = results.options().suite() != Suite.SPEED;
    return Stream.concat(
            sheets.stream().flatMap(sheet -> sheet.findings().stream()),
            checks.findings().stream()
                .filter(check -> showsAll || check.verdict() == Verdict.MISSED))
        .toList();
  }

  /** Checks that a step ran as intended: that it was IO-bound, or that its writer kept up. */
  private static void check(Sheet sheet, Configuration config, Step step) {
    List<StepResult> results = sheet.steps(config.name(), step.name());
    if (config.ioBound() && step.name().equals("overwriteandwait")) {
      sheet
          .row(step.name() + ": bytes fetched per put", results, Summary::bytesFetched)
          .check("IO-bound", bytes -> bytes >= IO_BOUND_SHARE_OF_ROW * config.data().rowBytes());
    }
    if (!(step instanceof Step.Sliced sliced) || sliced.syncs()) {
      return;
    }
    if (config.ioBound() && step.name().equals("scan")) {
      // A scan counts rows, of which one read fetches many.
      sheet
          .row("scan: bytes fetched per row", results, Summary::bytesFetched)
          .check("IO-bound", bytes -> bytes >= IO_BOUND_SHARE_OF_ROW * config.data().valueBytes());
    } else if (config.ioBound() && !step.name().equals("get.zipfian")) {
      // Zipfian gets are left out, because they are meant to hit the cache.
      sheet
          .row(
              step.name() + ": device reads per query",
              results,
              result -> result.perOp(Counter.DEVICE_READ_REQUESTS))
          .check("IO-bound", reads -> reads >= IO_BOUND_READS_PER_OPERATION);
    }
    double target = sliced.writerPutsPerSecond();
    boolean fellBehind =
        results.stream()
            .map(StepResult::writerOpsPerSec)
            .anyMatch(rate -> rate != null && rate < HELD_SHARE_OF_RATE * target);
    if (fellBehind || (target > 0 && sheet.results().options().suite() == Suite.FORESTDB)) {
      sheet
          .row(step.name() + ": writer's puts a second", results, StepResult::writerOpsPerSec)
          .check("holds " + Figures.format(target), rate -> rate >= HELD_SHARE_OF_RATE * target);
    }
  }

  private static @Nullable Double bytesFetched(StepResult result) {
    return result.perOp(Counter.PROCESS_READ_BYTES);
  }
}
