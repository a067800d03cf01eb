package dev.varve.simulation;

import dev.varve.spi.Merger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Appends operands, and erases the key at each {@link #ERASE} in one. So order matters, and a lost
 * or doubled operand shows. It can be made to throw.
 */
final class TapeMerger implements Merger {
  static final String ERASE = "!";

  /** What it throws. */
  static final class Jam extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Faults faults;
  private boolean combines = true;
  private long merges;
  private long combinations;
  private long jams;

  TapeMerger(Faults faults) {
    this.faults = faults;
  }

  /** The effect of an operand, which is never empty. */
  static String apply(String value, String operand) {
    if (operand.endsWith(ERASE)) {
      return null;
    }
    int erased = operand.lastIndexOf(ERASE);
    return (value == null || erased >= 0 ? "" : value) + operand.substring(erased + 1);
  }

  void setCombines(boolean combine) {
    combines = combine;
  }

  long merges() {
    return merges;
  }

  long combinations() {
    return combinations;
  }

  long jams() {
    return jams;
  }

  @Override
  public String name() {
    return "tape";
  }

  @Override
  public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
    jamIfDue(operands);
    merges++;
    String value = Text.of(base);
    for (byte[] operand : operands) {
      value = apply(value, Text.of(operand));
    }
    return value == null ? null : Text.bytes(value);
  }

  @Override
  public byte[] combine(byte[] key, List<byte[]> operands) {
    if (!combines) {
      return null;
    }
    jamIfDue(operands);
    combinations++;
    return Text.bytes(operands.stream().map(Text::of).collect(Collectors.joining()));
  }

  @Override
  public void checkOperand(byte[] key, byte[] operand) {
    if (operand.length == 0) {
      throw new IllegalArgumentException("An operand is empty");
    }
  }

  /** Spoils its arguments first, which must do no harm. */
  private void jamIfDue(List<byte[]> operands) {
    if (faults.mergeFails()) {
      jams++;
      operands.forEach(operand -> Arrays.fill(operand, (byte) '?'));
      throw new Jam();
    }
  }
}
