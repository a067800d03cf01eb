package dev.varve.bench.compare;

import dev.varve.bench.report.Efficiency;
import dev.varve.bench.report.Figure;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.report.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one step of one store fared against the base. These are also the fields of a step in the JSON
 * of {@code varve compare}.
 *
 * @param relativeQps its rate divided by the base's
 * @param margin the factor by which the rates may differ by chance, or null if that is unknown
 * @param moves the efficiency figures that changed, the largest change first
 */
record Change(
    double relativeQps, @Nullable Double margin, Outcome verdict, List<Efficiency.Move> moves) {
  /** A {@link Verdict}, in the words of a comparison. */
  enum Outcome {
    SAME,
    UNDECIDED,
    FASTER,
    REGRESSION,
    /** The run set the rate, so it says nothing about the store. */
    PACED
  }

  static Change of(
      List<StepResult> base, List<StepResult> next, @Nullable Double margin, double threshold) {
    double rate = meanRate(next) / meanRate(base);
    Figure ratio =
        new Figure(
            rate,
            null,
            null,
            margin == null ? null : rate / margin,
            margin == null ? null : rate * margin);
    Outcome outcome =
        base.getFirst().offeredOpsPerSec() != null
            ? Outcome.PACED
            : switch (Verdict.ofRatio(ratio, threshold)) {
              case SAME -> Outcome.SAME;
              case FASTER -> Outcome.FASTER;
              case SLOWER -> Outcome.REGRESSION;
              default -> Outcome.UNDECIDED;
            };
    boolean hasMoved = outcome == Outcome.REGRESSION || outcome == Outcome.FASTER;
    return new Change(rate, margin, outcome, Efficiency.moves(base, next, hasMoved));
  }

  /** The geometric mean, as noise is taken to be a factor. */
  static double meanRate(List<StepResult> repeats) {
    return Math.exp(
        repeats.stream().mapToDouble(it -> Math.log(it.opsPerSec())).average().orElseThrow());
  }
}
