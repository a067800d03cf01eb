package dev.varve.bench.report;

import static dev.varve.bench.meter.Counter.COMPACTION_CPU_SECONDS;
import static dev.varve.bench.meter.Counter.COMPACTION_SECONDS;
import static dev.varve.bench.meter.Counter.DEVICE_READ_BYTES;
import static dev.varve.bench.meter.Counter.DEVICE_READ_REQUESTS;
import static dev.varve.bench.meter.Counter.DEVICE_WRITE_BYTES;
import static dev.varve.bench.meter.Counter.DEVICE_WRITE_REQUESTS;
import static dev.varve.bench.meter.Counter.HEAP_ALLOCATED_BYTES;
import static dev.varve.bench.meter.Counter.PROCESS_READ_CALLS;
import static dev.varve.bench.meter.Counter.STALL_SECONDS;
import static dev.varve.bench.meter.Counter.SYSTEM_CPU_SECONDS;
import static dev.varve.bench.meter.Counter.USER_CPU_SECONDS;
import static java.util.Comparator.comparingDouble;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.text.TextTable;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A figure that may explain a change of rate.
 *
 * @param unit what the figure is divided by to suit its name
 * @param negligible a difference, in that unit, that explains nothing
 */
public record Efficiency(
    String name, Function<StepResult, @Nullable Number> figure, double unit, double negligible) {
  private static final double MOVE_WITH_RATE = 1.05;

  /** If the rate did not change, a cost is listed only if it doubled or halved. */
  private static final double MOVE_ALONE = 2;

  private static final double KIB = 1 << 10;
  private static final double MIB = 1 << 20;

  /** With fewer requests than this, the mean size may reflect only other users of the device. */
  private static final int MIN_REQUESTS = 100;

  private static final double MIN_COMPACTION_SECONDS = 0.1;

  private static final List<Efficiency> ALL =
      List.of(
          perOp("user CPU us/op", USER_CPU_SECONDS, 1e-6, 0.05),
          perOp("system CPU us/op", SYSTEM_CPU_SECONDS, 1e-6, 0.2),
          perOp("heap bytes/op", HEAP_ALLOCATED_BYTES, 1, 16),
          perOp("read calls/op", PROCESS_READ_CALLS, 1, 0.01),
          perOp("device reads/op", DEVICE_READ_REQUESTS, 1, 0.01),
          perOp("device KiB read/op", DEVICE_READ_BYTES, KIB, 0.05),
          perOp("device KiB written/op", DEVICE_WRITE_BYTES, KIB, 0.05),
          meanRequest("mean device read KiB", DEVICE_READ_BYTES, DEVICE_READ_REQUESTS),
          meanRequest("mean device write KiB", DEVICE_WRITE_BYTES, DEVICE_WRITE_REQUESTS),
          new Efficiency("write amplification", StepResult::writeAmplification, 1, 0.05),
          new Efficiency("space amplification", StepResult::spaceAmplification, 1, 0.02),
          new Efficiency("sorted runs", StepResult::sortedRuns, 1, 1),
          new Efficiency("compaction seconds", it -> it.total(COMPACTION_SECONDS), 1, 0.1),
          new Efficiency(
              "compaction CPU/wall",
              it ->
                  quotient(it, COMPACTION_CPU_SECONDS, COMPACTION_SECONDS, MIN_COMPACTION_SECONDS),
              1,
              0.02),
          new Efficiency("stall seconds", it -> it.total(STALL_SECONDS), 1, 0.1),
          new Efficiency("peak RSS MiB", StepResult::peakRssBytes, MIB, 32));

  /** A figure that changed. */
  public record Move(String name, double before, double after) {
    /** How far it moved, whichever way: 1 or more. */
    double factor() {
      return Math.max(before, after) / Math.min(before, after);
    }
  }

  /** The figures that changed between repeats of a step, the largest change first. */
  public static List<Move> moves(
      List<StepResult> base, List<StepResult> next, boolean hasRateMoved) {
    return ALL.stream()
        .flatMap(figure -> figure.moveBetween(base, next).stream())
        .filter(move -> move.factor() >= (hasRateMoved ? MOVE_WITH_RATE : MOVE_ALONE))
        .sorted(comparingDouble(Move::factor).reversed())
        .toList();
  }

  /** Lines like {@code user CPU us/op 1.20 -> 1.50 1.25x}. */
  public static String inWords(List<Move> moves) {
    TextTable table = new TextTable(column -> column == 0);
    for (Move move : moves) {
      double ratio = move.after() / move.before();
      table.add(
          "  " + move.name(),
          Figures.format(move.before()),
          "->",
          Figures.format(move.after()),
          Double.isFinite(ratio) ? Figures.format(ratio) + "x" : "");
    }
    return moves.isEmpty() ? "  no efficiency figure moved\n" : table.toString();
  }

  /** Empty if either side lacks the figure, or the values of their repeats overlap or nearly do. */
  private Optional<Move> moveBetween(List<StepResult> base, List<StepResult> next) {
    DoubleSummaryStatistics before = over(base);
    DoubleSummaryStatistics after = over(next);
    double gap = Math.max(after.getMin() - before.getMax(), before.getMin() - after.getMax());
    return before.getCount() > 0 && after.getCount() > 0 && gap > negligible
        ? Optional.of(new Move(name, before.getAverage(), after.getAverage()))
        : Optional.empty();
  }

  private DoubleSummaryStatistics over(List<StepResult> repeats) {
    return repeats.stream()
        .map(figure)
        .filter(Objects::nonNull)
        .mapToDouble(value -> value.doubleValue() / unit)
        .summaryStatistics();
  }

  private static Efficiency perOp(String name, Counter counter, double unit, double negligible) {
    return new Efficiency(name, it -> it.perOp(counter), unit, negligible);
  }

  private static Efficiency meanRequest(String name, Counter bytes, Counter requests) {
    return new Efficiency(name, it -> quotient(it, bytes, requests, MIN_REQUESTS), KIB, 0.5);
  }

  private static @Nullable Double quotient(
      StepResult result, Counter dividend, Counter divisor, double minDivisor) {
    Double above = result.total(dividend);
    Double below = result.total(divisor);
    return above == null || below == null || below < minDivisor ? null : above / below;
  }
}
