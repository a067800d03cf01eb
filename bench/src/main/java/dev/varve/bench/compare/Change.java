package dev.varve.bench.compare;

import static java.util.Comparator.comparingDouble;

import dev.varve.bench.compare.Efficiency.Move;
import dev.varve.bench.report.StepResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one step of one store fared against the base.
 *
 * @param relativeQps its rate over the base's
 * @param margin the factor by which the rates may differ by chance, or null if nothing tells
 * @param moves the efficiency figures that changed, the largest change first
 */
record Change(double relativeQps, @Nullable Double margin, Verdict verdict, List<Move> moves) {
  private static final double MOVE_WITH_RATE = 1.05;

  /** Where the rate did not move, a cost is listed only if it stands out. */
  private static final double MOVE_ALONE = 2;

  enum Verdict {
    /** Within the threshold. */
    SAME,
    /** Beyond the threshold, but within what chance explains. */
    NOISE,
    FASTER,
    REGRESSION,
    /** The run set the rate, so it says nothing about the store. */
    PACED
  }

  static Change of(
      List<StepResult> base, List<StepResult> next, @Nullable Double margin, double threshold) {
    double relativeQps = meanRate(next) / meanRate(base);
    Verdict verdict =
        base.getFirst().offeredOpsPerSec() != null
            ? Verdict.PACED
            : judge(relativeQps, margin, threshold);
    double least =
        verdict == Verdict.REGRESSION || verdict == Verdict.FASTER ? MOVE_WITH_RATE : MOVE_ALONE;
    List<Move> moves =
        Efficiency.ALL.stream()
            .flatMap(figure -> figure.moveBetween(base, next).stream())
            .filter(move -> move.factor() >= least)
            .sorted(comparingDouble(Move::factor).reversed())
            .toList();
    return new Change(relativeQps, margin, verdict, moves);
  }

  /** The geometric mean, as noise is taken to be a factor. */
  static double meanRate(List<StepResult> repeats) {
    return Math.exp(
        repeats.stream().mapToDouble(it -> Math.log(it.opsPerSec())).average().orElseThrow());
  }

  /** A change that cannot be shown to be noise counts as real. */
  private static Verdict judge(double relativeQps, @Nullable Double margin, double threshold) {
    if (Math.abs(relativeQps - 1) <= threshold) {
      return Verdict.SAME;
    } else if (margin != null && Math.max(relativeQps, 1 / relativeQps) <= margin) {
      return Verdict.NOISE;
    }
    return relativeQps > 1 ? Verdict.FASTER : Verdict.REGRESSION;
  }
}
