package dev.varve.bench.report;

import dev.varve.bench.engine.EngineKind;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Varve's rate over a peer's in one step, across the pairs of slices that ran side by side. */
public record Ratio(
    String config, String step, String peer, double median, double min, double max, int pairs) {
  /** One for each result of another engine that has one of Varve beside it. */
  public static List<Ratio> allOf(List<StepResult> steps) {
    String varve = EngineKind.VARVE.label();
    return steps.stream()
        .filter(ours -> ours.engine().equals(varve))
        .flatMap(ours ->
            steps.stream()
                .filter(peer ->
                    !peer.engine().equals(varve)
                        && peer.config().equals(ours.config())
                        && peer.step().equals(ours.step()))
                .filter(peer -> !didNothing(peer))
                .map(peer -> of(ours, peer)))
        .toList();
  }

  /** A step of one operation flushes or compacts, and LMDB does neither. */
  private static boolean didNothing(StepResult peer) {
    return peer.engine().equals(EngineKind.LMDB.label()) && peer.ops() == 1;
  }

  /** The first result's rate over the second's. They must be of the same step and trial. */
  public static Ratio of(StepResult ours, StepResult peer) {
    return of(
        ours.config(), ours.step(), peer.engine(), ours.sliceOpsPerSec(), peer.sliceOpsPerSec());
  }

  /** The same for CPU per operation, or null where that is missing. */
  public static @Nullable Ratio ofCpu(StepResult ours, StepResult peer) {
    List<Double> above = ours.sliceCpuUsPerOp();
    List<Double> below = peer.sliceCpuUsPerOp();
    return above == null || below == null
        ? null
        : of(ours.config(), ours.step(), peer.engine(), above, below);
  }

  static Ratio of(String config, String step, String peer, List<Double> above, List<Double> below) {
    double[] ratios =
        IntStream.range(0, above.size())
            .mapToDouble(i -> above.get(i) / below.get(i))
            .sorted()
            .toArray();
    int pairs = ratios.length;
    double median = (ratios[(pairs - 1) / 2] + ratios[pairs / 2]) / 2;
    return new Ratio(config, step, peer, median, ratios[0], ratios[pairs - 1], pairs);
  }
}
