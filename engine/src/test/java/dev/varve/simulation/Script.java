package dev.varve.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The steps of one simulation. Each has a seed of its own, so it does much the same when others are
 * left out, which is what lets a failure shrink.
 */
record Script(long seed, Inputs.Shape shape, List<Step> steps) {
  private static final int MAX_SHRINK_TRIALS = 400;

  record Step(int number, Action action, long seed) {}

  /** Each run leaves some actions out and stresses others, which finds more than one fixed mix. */
  static Script draw(long seed, int length) {
    Inputs inputs = new Inputs(seed, null, 0);
    List<Action> urn = new ArrayList<>();
    for (Action action : Action.values()) {
      boolean needed = action == Action.WRITE || action == Action.HEAL;
      int factor = needed ? 1 : inputs.oneOf(0, 1, 1, 1, 3);
      urn.addAll(Collections.nCopies(action.weight * factor, action));
    }
    List<Action> choices = List.copyOf(urn);
    return new Script(
        seed,
        Inputs.Shape.draw(inputs),
        IntStream.rangeClosed(1, length)
            .mapToObj(number -> new Step(number, inputs.among(choices), inputs.seed()))
            .toList());
  }

  /** Leaves out ever smaller stretches of steps for as long as the script still fails. */
  Script shrink(Predicate<Script> fails) {
    Script smallest = this;
    int trials = 0;
    for (int stretch = Math.ceilDiv(steps.size(), 2); stretch > 0; stretch /= 2) {
      for (int end = smallest.steps.size();
          end > 0 && trials++ < MAX_SHRINK_TRIALS;
          end -= stretch) {
        Script candidate = smallest.without(Math.max(0, end - stretch), end);
        smallest = fails.test(candidate) ? candidate : smallest;
      }
    }
    return smallest;
  }

  private Script without(int from, int to) {
    List<Step> kept = new ArrayList<>(steps);
    kept.subList(from, to).clear();
    return new Script(seed, shape, kept);
  }
}
