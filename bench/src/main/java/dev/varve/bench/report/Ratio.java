package dev.varve.bench.report;

import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One engine's rate divided by a peer's in one step, over the pairs of turns that ran side by side.
 *
 * @param median the median of the pairs' ratios, which can differ from the quotient of the two
 *     rates
 * @param low the lower end of the confidence interval, or null for a single pair
 * @param high its upper end
 * @param verdict null in a quick run, and in a step that ran at a fixed rate
 * @param moves the costs that changed between two versions of one engine, and otherwise null
 */
public record Ratio(
    String config,
    String step,
    String engine,
    String peer,
    double median,
    double min,
    double max,
    int pairs,
    @Nullable Double low,
    @Nullable Double high,
    @Nullable Verdict verdict,
    @Nullable List<Efficiency.Move> moves) {
  /**
   * Each version of an engine over its first, and the subject over every other engine. The subject
   * is Varve, or without it the first engine.
   */
  public static List<Ratio> allOf(List<StepResult> steps, boolean givesVerdicts) {
    List<String> engines =
        steps.stream().filter(it -> !it.isBaseline()).map(StepResult::engine).distinct().toList();
    String varve = EngineKind.VARVE.label();
    Optional<String> subject =
        engines.contains(varve)
            ? Optional.of(varve)
            : firstOfKind(engines, varve).or(() -> engines.stream().findFirst());
    List<Ratio> ratios = new ArrayList<>();
    for (StepResult ours : steps) {
      for (StepResult peer : steps) {
        boolean isPair =
            areVersions(ours, peer)
                ? !ours.engine().equals(peer.engine())
                    && firstOfKind(engines, kindOf(ours.engine()))
                        .equals(Optional.of(peer.engine()))
                : subject.equals(Optional.of(ours.engine()));
        if (isPair && peer.config().equals(ours.config()) && peer.step().equals(ours.step())) {
          ratios.add(of(ours, peer, givesVerdicts && ours.offeredOpsPerSec() == null));
        }
      }
    }
    return ratios;
  }

  /** The first result's rate over the second's. They must be of the same step and trial. */
  public static Figure ofRates(StepResult ours, StepResult peer) {
    return Figure.ofSamples(Figure.quotients(ours.sliceOpsPerSec(), peer.sliceOpsPerSec()));
  }

  public boolean isOfVersions() {
    return moves != null;
  }

  /** As in {@code 2.10x (1.90-2.40) faster}. */
  String format() {
    Figure figure = new Figure(median, pairs > 1 ? min : null, max, low, high);
    return figure.format("x") + (verdict == null ? "" : " " + Labels.of(verdict));
  }

  private static Ratio of(StepResult ours, StepResult peer, boolean givesVerdict) {
    Figure ratio = ofRates(ours, peer);
    Verdict verdict = givesVerdict ? Verdict.ofPairs(ratio) : null;
    boolean hasMoved = verdict == Verdict.FASTER || verdict == Verdict.SLOWER;
    List<Efficiency.Move> moves =
        givesVerdict ? Efficiency.moves(List.of(peer), List.of(ours), hasMoved) : List.of();
    return new Ratio(
        ours.config(),
        ours.step(),
        ours.engine(),
        peer.engine(),
        ratio.value(),
        requireNonNullElse(ratio.min(), ratio.value()),
        requireNonNullElse(ratio.max(), ratio.value()),
        ours.sliceOpsPerSec().size(),
        ratio.low(),
        ratio.high(),
        verdict,
        areVersions(ours, peer) ? moves : null);
  }

  private static boolean areVersions(StepResult one, StepResult other) {
    return kindOf(one.engine()).equals(kindOf(other.engine()));
  }

  private static Optional<String> firstOfKind(List<String> engines, String kind) {
    return engines.stream().filter(engine -> kindOf(engine).equals(kind)).findFirst();
  }

  private static String kindOf(String engine) {
    return EngineName.parse(engine).kind();
  }
}
