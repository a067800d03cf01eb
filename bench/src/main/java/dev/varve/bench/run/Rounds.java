package dev.varve.bench.run;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rounds of one step. In each, every contender has the same turn, one after another. */
final class Rounds {
  /** One contender's part in a round. It gives null if the contender cannot run the step. */
  interface Measurement {
    @Nullable Sample of(Contender contender, Turn turn) throws IOException;
  }

  private final Step step;
  private final Measurement measurement;
  private final Map<Contender, List<Sample>> samples = new LinkedHashMap<>();

  private final List<Turn> turns = new ArrayList<>();

  Rounds(Step step, List<? extends Contender> contenders, Measurement measurement) {
    this.step = step;
    this.measurement = measurement;
    contenders.forEach(contender -> samples.put(contender, new ArrayList<>()));
  }

  /** Runs at least so many rounds, and forgets them. */
  void warmUp(double rounds, Supplier<Turn> nextTurn) throws IOException {
    run((int) Math.ceil(rounds), nextTurn);
    turns.clear();
    samples.values().forEach(List::clear);
  }

  void run(int rounds, Supplier<Turn> nextTurn) throws IOException {
    for (int round = 0; round < rounds; round++) {
      List<Contender> order = List.copyOf(samples.keySet());
      Turn turn = nextTurn.get();
      // The order alternates, so that a steady drift favours nobody.
      for (Contender contender : turns.size() % 2 == 0 ? order : order.reversed()) {
        Sample sample = measurement.of(contender, turn);
        if (sample == null) {
          samples.remove(contender);

        } else {
          requireNonNull(samples.get(contender)).add(sample);
        }
      }
      turns.add(turn);
    }
  }

  int count() {
    return turns.size();
  }

  /** The results so far. Counting searches is optional, because it takes a slow extra pass. */
  List<StepResult> results(boolean countsSearches) throws IOException {
    List<StepResult> results = new ArrayList<>();
    for (Map.Entry<Contender, List<Sample>> own : samples.entrySet()) {
      Contender contender = own.getKey();
      results.add(
          StepResult.of(
              contender.engine(),
              contender.config(),
              step,
              turns,
              own.getValue(),
              contender.footprint(),
              countsSearches ? contender.count(step, turns.getFirst()) : null));
    }
    return results;
  }
}
