package dev.varve.spi;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A merger that a store finds by name. Both are associative, so they can combine operands. */
record BuiltInMerger(String name, Function<List<byte[]>, byte[]> fold, Consumer<byte[]> check)
    implements Merger {
  static final Merger LONG_SUM =
      new BuiltInMerger("varve.longSum", BuiltInMerger::sum, BuiltInMerger::checkSummand);
  static final Merger APPEND = new BuiltInMerger("varve.append", BuiltInMerger::join, _ -> {});

  @Override
  public byte[] merge(byte[] key, byte @Nullable [] base, List<byte[]> operands) {
    return fold.apply(
        base == null ? operands : Stream.concat(Stream.of(base), operands.stream()).toList());
  }

  @Override
  public byte[] combine(byte[] key, List<byte[]> operands) {
    return fold.apply(operands);
  }

  @Override
  public void checkOperand(byte[] key, byte[] operand) {
    check.accept(operand);
  }

  @Override
  public String toString() {
    return name;
  }

  private static byte[] sum(List<byte[]> values) {
    long sum = 0;
    for (byte[] value : values) {
      checkSummand(value);
      sum += ByteBuffer.wrap(value).getLong();
    }
    return ByteBuffer.allocate(Long.BYTES).putLong(sum).array();
  }

  private static void checkSummand(byte[] value) {
    if (value.length != Long.BYTES) {
      throw new IllegalArgumentException("A sum takes values of 8 bytes, not " + value.length);
    }
  }

  private static byte[] join(List<byte[]> values) {
    ByteBuffer joined =
        ByteBuffer.allocate(
            Math.toIntExact(values.stream().mapToLong(value -> value.length).sum()));
    values.forEach(joined::put);
    return joined.array();
  }
}
