package dev.varve.keys;

import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A type in one direction: its promised order, its calls, and values that crowd at its edges. */
record FieldType<T>(
    Function<Random, T> values,
    Comparator<T> order,
    BiConsumer<KeyBuilder, T> adder,
    Function<KeyReader, T> reader) {
  private static final byte[] EDGE_BYTES = {0, 0, 1, 'a', (byte) 0xfe, (byte) 0xff};
  private static final int[] EDGE_CODE_POINTS = {0, 0, 1, 'a', 0xff, 0xffff, 0x10000, 0x10ffff};
  private static final long[] EDGE_LONGS = {Long.MIN_VALUE, -256, -1, 0, 1, 255, Long.MAX_VALUE};
  private static final double[] EDGE_DOUBLES = {
    Double.NEGATIVE_INFINITY,
    -Double.MAX_VALUE,
    -Double.MIN_VALUE,
    -0.0,
    0.0,
    Double.MIN_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NaN
  };

  static final List<FieldType<?>> ALL =
      Stream.of(
              bothWays(
                  Random::nextBoolean,
                  Boolean::compare,
                  KeyBuilder::addBoolean,
                  KeyReader::readBoolean,
                  KeyBuilder::addBooleanDescending,
                  KeyReader::readBooleanDescending),
              bothWays(
                  FieldType::anInt,
                  Integer::compare,
                  KeyBuilder::addInt,
                  KeyReader::readInt,
                  KeyBuilder::addIntDescending,
                  KeyReader::readIntDescending),
              bothWays(
                  FieldType::aLong,
                  Long::compare,
                  KeyBuilder::addLong,
                  KeyReader::readLong,
                  KeyBuilder::addLongDescending,
                  KeyReader::readLongDescending),
              bothWays(
                  FieldType::aDouble,
                  Double::compare,
                  KeyBuilder::addDouble,
                  KeyReader::readDouble,
                  KeyBuilder::addDoubleDescending,
                  KeyReader::readDoubleDescending),
              bothWays(
                  FieldType::aString,
                  FieldType::byCodePoints,
                  KeyBuilder::addString,
                  KeyReader::readString,
                  KeyBuilder::addStringDescending,
                  KeyReader::readStringDescending),
              bothWays(
                  FieldType::someBytes,
                  Arrays::compareUnsigned,
                  KeyBuilder::addBytes,
                  KeyReader::readBytes,
                  KeyBuilder::addBytesDescending,
                  KeyReader::readBytesDescending),
              bothWays(
                  FieldType::anInstant,
                  Instant::compareTo,
                  KeyBuilder::addInstant,
                  KeyReader::readInstant,
                  KeyBuilder::addInstantDescending,
                  KeyReader::readInstantDescending),
              bothWays(
                  FieldType::aUuid,
                  Comparator.comparing(UUID::toString),
                  KeyBuilder::addUuid,
                  KeyReader::readUuid,
                  KeyBuilder::addUuidDescending,
                  KeyReader::readUuidDescending))
          .flatMap(List::stream)
          .toList();

  static String aString(Random random) {
    int[] codePoints =
        random
            .ints(random.nextInt(4), 0, EDGE_CODE_POINTS.length)
            .map(i -> EDGE_CODE_POINTS[i])
            .toArray();
    return new String(codePoints, 0, codePoints.length);
  }

  static byte[] someBytes(Random random) {
    return edgeBytes(random, random.nextInt(4));
  }

  static byte[] edgeBytes(Random random, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = EDGE_BYTES[random.nextInt(EDGE_BYTES.length)];
    }
    return bytes;
  }

  private static <T> List<FieldType<?>> bothWays(
      Function<Random, T> values,
      Comparator<T> order,
      BiConsumer<KeyBuilder, T> add,
      Function<KeyReader, T> read,
      BiConsumer<KeyBuilder, T> addDescending,
      Function<KeyReader, T> readDescending) {
    return List.of(
        new FieldType<>(values, order, add, read),
        new FieldType<>(values, order.reversed(), addDescending, readDescending));
  }

  private static int byCodePoints(String a, String b) {
    return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
  }

  private static int anInt(Random random) {
    return Math.clamp(aLong(random), Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  private static long aLong(Random random) {
    return random.nextBoolean()
        ? EDGE_LONGS[random.nextInt(EDGE_LONGS.length)]
        : random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private static double aDouble(Random random) {
    return random.nextBoolean()
        ? EDGE_DOUBLES[random.nextInt(EDGE_DOUBLES.length)]
        : Double.longBitsToDouble(aLong(random));
  }

  private static Instant anInstant(Random random) {
    return Instant.ofEpochSecond(
        Math.clamp(aLong(random), Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond()),
        Math.clamp(aLong(random), 0, 999_999_999));
  }

  private static UUID aUuid(Random random) {
    return new UUID(aLong(random), aLong(random));
  }
}
