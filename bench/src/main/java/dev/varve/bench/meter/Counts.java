package dev.varve.bench.meter;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of some counters. One that the platform or engine cannot give is absent, not zero. */
public record Counts(Map<Counter, Double> values) {
  public static final Counts NONE = new Counts(Map.of());

  public @Nullable Double get(Counter counter) {
    return values.get(counter);
  }

  /** One counter over another, or null if either is absent or the second is zero. */
  public @Nullable Double quotient(Counter dividend, Counter divisor) {
    Double above = get(dividend);
    Double below = get(divisor);
    return above == null || below == null || below == 0 ? null : above / below;
  }

  public Counts with(Counter counter, double value) {
    return and(new Counts(Map.of(counter, value)));
  }

  /** The counters of both. */
  public Counts and(Counts others) {
    Map<Counter, Double> both = new HashMap<>(values);
    both.putAll(others.values);
    return new Counts(both);
  }

  public Counts plus(Counts other) {
    return combine(other, 1);
  }

  /** Adds to a counter, unless it is absent. */
  public Counts plus(Counter counter, double amount) {
    Double value = get(counter);
    return value == null ? this : with(counter, value + amount);
  }

  public Counts minus(Counts other) {
    return combine(other, -1);
  }

  /** A counter that one side lacks is unknown in the result too. */
  private Counts combine(Counts other, int sign) {
    Map<Counter, Double> combined = new HashMap<>();
    values.forEach((counter, value) -> {
      Double operand = other.get(counter);
      if (operand != null) {
        combined.put(counter, value + sign * operand);
      }
    });
    return new Counts(combined);
  }
}
