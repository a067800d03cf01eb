package dev.varve.spi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A merger that a store finds by name. All are associative, so they can combine operands. The name
 * says all that one does, so two with one name are equal.
 */
record BuiltInMerger(String name, Function<List<byte[]>, byte[]> fold, Consumer<byte[]> check)
    implements Merger {
  static final Merger LONG_SUM =
      new BuiltInMerger(
          "varve.longSum", it -> sum(it, ByteOrder.BIG_ENDIAN), BuiltInMerger::checkSummand);
  static final Merger LITTLE_ENDIAN_SUM =
      new BuiltInMerger("varve.littleEndianSum", BuiltInMerger::count, BuiltInMerger::checkSummand);
  static final Merger APPEND =
      new BuiltInMerger("varve.append", it -> join(it, new byte[0]), _ -> {});
  static final Merger MAX =
      new BuiltInMerger("varve.max", it -> Collections.max(it, Arrays::compareUnsigned), _ -> {});
  static final Merger XOR = new BuiltInMerger("varve.xor", BuiltInMerger::xor, _ -> {});
  static final Merger REPLACE = new BuiltInMerger("varve.replace", List::getLast, _ -> {});
  static final Merger SORTED_INTS =
      new BuiltInMerger("varve.sortedInts", BuiltInMerger::sort, BuiltInMerger::parseInts);

  private static final String DELIMITED = "varve.append:";

  static Optional<Merger> named(String name) {
    if (name.startsWith(DELIMITED)
        && name.substring(DELIMITED.length()).matches("([0-9a-f]{2})++")) {
      return Optional.of(joining(HexFormat.of().parseHex(name.substring(DELIMITED.length()))));
    }
    return Stream.of(LONG_SUM, LITTLE_ENDIAN_SUM, APPEND, MAX, XOR, REPLACE, SORTED_INTS)
        .filter(it -> it.name().equals(name))
        .findAny();
  }

  /** Keeps the array. */
  static Merger joining(byte[] delimiter) {
    return delimiter.length == 0
        ? APPEND
        : new BuiltInMerger(
            DELIMITED + HexFormat.of().formatHex(delimiter), it -> join(it, delimiter), _ -> {});
  }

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
  public boolean equals(@Nullable Object other) {
    return other instanceof BuiltInMerger that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }

  private static byte[] sum(List<byte[]> values, ByteOrder order) {
    long sum = 0;
    for (byte[] value : values) {
      checkSummand(value);
      sum += ByteBuffer.wrap(value).order(order).getLong();
    }
    return ByteBuffer.allocate(Long.BYTES).order(order).putLong(sum).array();
  }

  /** Programs that come from RocksDB may reset a counter by putting an empty value. */
  private static byte[] count(List<byte[]> values) {
    return sum(
        values.stream().filter(it -> it.length == Long.BYTES).toList(), ByteOrder.LITTLE_ENDIAN);
  }

  private static void checkSummand(byte[] value) {
    if (value.length != Long.BYTES) {
      throw new IllegalArgumentException("A sum takes values of 8 bytes, not " + value.length);
    }
  }

  private static byte[] join(List<byte[]> values, byte[] delimiter) {
    long bytes = values.stream().mapToLong(value -> value.length + delimiter.length).sum();
    ByteBuffer joined = ByteBuffer.allocate(Math.toIntExact(bytes - delimiter.length));
    joined.put(values.getFirst());
    values.stream().skip(1).forEachOrdered(value -> joined.put(delimiter).put(value));
    return joined.array();
  }

  private static byte[] xor(List<byte[]> values) {
    byte[] result = new byte[values.stream().mapToInt(value -> value.length).max().orElse(0)];
    for (byte[] value : values) {
      for (int i = 0; i < value.length; i++) {
        result[i] ^= value[i];
      }
    }
    return result;
  }

  private static byte[] sort(List<byte[]> values) {
    StringJoiner sorted = new StringJoiner(",");
    values.stream()
        .flatMapToInt(value -> Arrays.stream(parseInts(value)))
        .sorted()
        .forEachOrdered(number -> sorted.add(Integer.toString(number)));
    return sorted.toString().getBytes(US_ASCII);
  }

  private static int[] parseInts(byte[] value) {
    if (value.length == 0) {
      return new int[0];
    }
    try {
      return Stream.of(new String(value, US_ASCII).split(",", -1))
          .mapToInt(Integer::parseInt)
          .toArray();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "A sorted list takes decimal integers of 32 bits, with commas between", e);
    }
  }
}
