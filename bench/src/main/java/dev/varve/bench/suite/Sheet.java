package dev.varve.bench.suite;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.report.Figure;
import dev.varve.bench.report.Finding;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.Results;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.report.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Looks figures up in a run, and collects findings. Steps that have not run yield none. */
public final class Sheet {
  static final String VARVE = EngineKind.VARVE.label();
  static final String ROCKSDB = EngineKind.ROCKSDB.label();

  /** A figure of a step, or null if it is missing. */
  interface Metric {
    @Nullable Double of(StepResult step);
  }

  private final Results results;
  private final String point;
  private final List<Finding> findings = new ArrayList<>();

  /** A sheet sees one {@linkplain Sweep#pointOf point} of a sweep, under the suite's own names. */
  Sheet(Results results, String point) {
    this.results = results;
    this.point = point;
  }

  List<Configuration> configs() {
    return results.configs().stream()
        .filter(config -> Sweep.pointOf(config.name()).equals(point))
        .map(config -> config.named(config.name().replace(point, "")))
        .toList();
  }

  Optional<StepResult> find(String engine, String config, String step) {
    return results.find(engine, config + point, step);
  }

  Results results() {
    return results;
  }

  List<Finding> findings() {
    return List.copyOf(findings);
  }

  /** The results of all engines in one step. */
  List<StepResult> steps(String config, String step) {
    return results.steps().stream()
        .filter(result -> result.config().equals(config + point) && result.step().equals(step))
        .toList();
  }

  /** The names of the steps that have run in a configuration. */
  List<String> stepNames(String config) {
    return results.steps().stream()
        .filter(result -> result.config().equals(config + point))
        .map(StepResult::step)
        .distinct()
        .toList();
  }

  /** Starts a finding with a metric of each result. */
  Row row(String measure, List<StepResult> steps, Metric metric) {
    return rowOfFigures(
        measure,
        steps,
        step -> {
          Double value = metric.of(step);
          return value == null ? null : Figure.of(value);
        });
  }

  Row rowOfFigures(
      String measure, List<StepResult> steps, Function<StepResult, @Nullable Figure> figureOf) {
    Map<String, Figure> figures = new LinkedHashMap<>();
    for (StepResult step : steps) {
      Figure figure = figureOf.apply(step);
      if (figure != null && Double.isFinite(figure.value())) {
        figures.put(step.engine(), figure);
      }
    }
    return new Row(measure, steps, figures);
  }

  /** Starts a finding with each engine's rate in one configuration over its rate in another. */
  Row speedUp(String measure, String config, String baseConfig, String step) {
    List<StepResult> paired =
        steps(config, step).stream()
            .filter(ours -> find(ours.engine(), baseConfig, step).isPresent())
            .toList();
    return rowOfFigures(
        measure,
        paired,
        ours -> Ratio.ofRates(ours, find(ours.engine(), baseConfig, step).orElseThrow()));
  }

  static @Nullable Double scaled(@Nullable Number value, double unit) {
    return value == null ? null : value.doubleValue() / unit;
  }

  static @Nullable Double quotient(@Nullable Double dividend, @Nullable Double divisor) {
    return dividend == null || divisor == null || divisor == 0 ? null : dividend / divisor;
  }

  /** A finding in the making. */
  final class Row {
    private final String measure;
    private final List<StepResult> steps;
    private final Map<String, Figure> figures;
    private @Nullable Figure ratio;
    private boolean isRatio;

    private Row(String measure, List<StepResult> steps, Map<String, Figure> figures) {
      this.measure = measure;
      this.steps = steps;
      this.figures = figures;
    }

    /** Adds Varve's figure over RocksDB's, which a target then applies to. */
    Row overPeer() {
      Figure peer = figures.get(ROCKSDB);
      return over(peer == null ? null : peer.value());
    }

    /** The same over any figure, such as a model's. */
    Row over(@Nullable Double base) {
      Figure ours = figures.get(VARVE);
      // A difference can be negative by chance, and a ratio to that would pass for a small one.
      ratio = ours == null || base == null || base <= 0 ? null : Figure.of(ours.value() / base);
      isRatio = true;
      return this;
    }

    /** The same for rates, as the median over pairs of turns. */
    Row overPeerInPairs() {
      return inPairs(ROCKSDB, StepResult::sliceOpsPerSec);
    }

    /**
     * Adds a median over the pairs of Varve and any other engine. Timings need this for a verdict.
     */
    Row inPairs(String peer, Function<StepResult, @Nullable List<Double>> samplesOf) {
      List<Double> ours = resultOf(VARVE).map(samplesOf).orElse(null);
      List<Double> theirs = resultOf(peer).map(samplesOf).orElse(null);
      // A difference can be negative by chance, and a ratio to that would pass for a small one.

      ratio =
          ours != null && theirs != null && theirs.stream().allMatch(it -> it > 0)
              ? Figure.ofSamples(Figure.quotients(ours, theirs))
              : null;
      isRatio = true;
      return this;
    }

    private Optional<StepResult> resultOf(String engine) {
      return steps.stream().filter(step -> step.engine().equals(engine)).findFirst();
    }

    /** Ends the finding with what was published or predicted, if anything. */
    void beside(String reference) {
      add(Finding.Kind.PUBLISHED, reference, null);
    }

    /** Ends a finding that goes with the targets, and has none itself. */
    void explaining(String remark) {
      add(Finding.Kind.TARGET, remark, null);
    }

    /**
     * Ends the finding with a target. It applies to the ratio if there is one, and otherwise to
     * Varve's figure.
     */
    void target(String reference, DoublePredicate isMet) {
      Figure judged = isRatio ? ratio : figures.get(VARVE);
      boolean isJudged = judged != null && !results.options().quick();
      add(
          Finding.Kind.TARGET,
          reference,
          isJudged ? Verdict.ofTarget(requireNonNull(judged), isMet) : null);
    }

    /** Ends the finding with a condition that every engine's figure must meet. */
    void check(String reference, DoublePredicate holds) {
      boolean isMet = figures.values().stream().mapToDouble(Figure::value).allMatch(holds);
      add(
          Finding.Kind.CHECK,
          reference,
          figures.isEmpty() ? null : isMet ? Verdict.MET : Verdict.MISSED);
    }

    private void add(Finding.Kind kind, String reference, @Nullable Verdict verdict) {
      if (!steps.isEmpty()) {
        StepResult first = steps.getFirst();
        Boolean met =
            (verdict == null || verdict == Verdict.UNDECIDED) ? null : (verdict == Verdict.MET);
        findings.add(
            new Finding(
                measure,
                first.config(),
                first.step(),
                kind,
                figures,
                ratio,
                reference,
                met,
                verdict));
      }
    }
  }
}
