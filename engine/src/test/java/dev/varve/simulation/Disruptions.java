package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import java.util.Objects;
import java.util.function.Predicate;

/** The steps of a simulation that arm faults for the steps after them, or end those faults. */
final class Disruptions {
  private Disruptions() {}

  static String failIo(ModelledStore subject, Inputs inputs) {
    // Reads are so many that a fault with no target would seldom hit anything else.
    Operation.Kind kind =
        inputs.chance(0.5)
            ? inputs.oneOf(Operation.Kind.WRITE, Operation.Kind.SYNC, Operation.Kind.READ)
            : inputs.oneOf(null, inputs.oneOf(Operation.Kind.values()));
    String suffix = inputs.oneOf("", "", "", ".log", ".draft", ".table", ".blob");
    Outcome outcome = inputs.oneOf(Outcome.FAIL_BEFORE, Outcome.FAIL_AFTER, Outcome.NO_SPACE);
    Predicate<Operation> target =
        operation ->
            (kind == null || operation.kind() == kind)
                && operation.path().toString().endsWith(suffix)
                && (outcome != Outcome.NO_SPACE || Faults.NEEDS_SPACE.test(operation));
    int skipped = inputs.below(inputs.oneOf(3, 20));
    long count = count(inputs);
    subject.host.faults.failIo(target, skipped, count, outcome);
    return "%s for %d of %s *%s after %d"
        .formatted(outcome, count, Objects.toString(kind, "any"), suffix, skipped);
  }

  static String failAllocations(ModelledStore subject, Inputs inputs) {
    int skipped = inputs.below(inputs.oneOf(2, 20));
    long count = count(inputs);
    subject.host.faults.failAllocations(skipped, count);
    return count + " after " + skipped;
  }

  static String failMerges(ModelledStore subject, Inputs inputs) {
    int skipped = inputs.below(10);
    long count = inputs.oneOf(1L, 5L, 50L, Faults.FOR_GOOD);
    subject.host.faults.failMerges(skipped, count);
    return count + " after " + skipped;
  }

  static String fillDisk(ModelledStore subject, Inputs inputs) {
    int freeBytes = inputs.below(inputs.oneOf(100, 10_000));
    subject.host.faults.fillDisk(freeBytes);
    return freeBytes + " bytes free";
  }

  static String haltSoon(ModelledStore subject, Inputs inputs) {
    int operations = inputs.below(inputs.oneOf(5, 30));
    subject.host.faults.haltAfter(operations);
    return "after " + operations;
  }

  static String any(ModelledStore subject, Inputs inputs) {
    return switch (inputs.below(6)) {
      case 0 -> "fail allocations: " + failAllocations(subject, inputs);
      case 1 -> "fill the disk: " + fillDisk(subject, inputs);
      case 2, 3 -> "halt " + haltSoon(subject, inputs);
      default -> failIo(subject, inputs);
    };
  }

  /** The write may fail for no reason, not even a timeout. */
  static String heal(ModelledStore subject, Inputs inputs) {
    subject.heal();
    Write write = inputs.write();
    assertThat(subject.write(write)).as("writes resume").isTrue();
    return write.toString();
  }

  private static long count(Inputs inputs) {
    return inputs.oneOf(1L, 1L, 1L, 2L, 5L, Faults.FOR_GOOD);
  }
}
