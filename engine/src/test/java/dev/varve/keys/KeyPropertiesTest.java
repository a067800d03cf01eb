package dev.varve.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class KeyPropertiesTest {
  /** One field of two tuples. */
  private record Pair<T>(FieldType<T> type, T left, T right) {
    static <T> Pair<T> draw(FieldType<T> type, Random random) {
      T left = type.values().apply(random);
      return new Pair<>(type, left, random.nextBoolean() ? left : type.values().apply(random));
    }

    int order() {
      return Integer.signum(type.order().compare(left, right));
    }

    void addTo(KeyBuilder leftKey, KeyBuilder rightKey) {
      type.adder().accept(leftKey, left);
      type.adder().accept(rightKey, right);
    }

    void assertLeftIsNext(KeyReader reader) {
      assertThat(type.reader().apply(reader)).usingComparator(type.order()).isEqualTo(left);
    }
  }

  @Test
  void keysSortAsTheirTuples() {
    forManyDraws(random -> {
      KeyBuilder left = KeyBuilder.start();
      KeyBuilder right = KeyBuilder.start();
      int order = 0;
      for (Pair<?> field : tuples(random)) {
        field.addTo(left, right);
        order = order != 0 ? order : field.order();
      }
      assertThat(Integer.signum(Arrays.compareUnsigned(left.build(), right.build())))
          .isEqualTo(order);
    });
  }

  @Test
  void fieldsReadBackAsTheyWereAdded() {
    forManyDraws(random -> {
      List<Pair<?>> fields = tuples(random);
      KeyBuilder key = KeyBuilder.start();
      fields.forEach(field -> field.addTo(key, KeyBuilder.start()));
      KeyReader reader = KeyReader.of(key.build());
      for (Pair<?> field : fields) {
        assertThat(reader.hasRemaining()).isTrue();
        field.assertLeftIsNext(reader);
      }
      assertThat(reader.hasRemaining()).isFalse();
    });
  }

  @Test
  void leadingFieldsAreAPrefixOfExactlyTheKeysThatHaveThem() {
    forManyDraws(random -> {
      List<Pair<?>> fields = tuples(random);
      KeyBuilder whole = KeyBuilder.start();
      fields.forEach(field -> field.addTo(KeyBuilder.start(), whole));
      KeyBuilder leading = KeyBuilder.start();
      boolean same = true;
      for (Pair<?> field : fields) {
        field.addTo(leading, KeyBuilder.start());
        same &= field.order() == 0;
        assertThat(startsWith(whole.build(), leading.build())).isEqualTo(same);
      }
    });
  }

  @Test
  void theStartOfAStringSelectsExactlyTheStringsThatHaveIt() {
    forManyDraws(random -> {
      String value = FieldType.aString(random);
      String start = FieldType.aString(random);
      int next = random.nextInt();
      byte[] ascending = KeyBuilder.start().addInt(7).addString(value).addInt(next).build();
      byte[] descending =
          KeyBuilder.start().addInt(7).addStringDescending(value).addInt(next).build();
      KeyBuilder leading = KeyBuilder.start().addInt(7);
      assertThat(startsWith(ascending, leading.buildPrefix(start)))
          .isEqualTo(startsWith(descending, leading.buildPrefixDescending(start)))
          .isEqualTo(value.startsWith(start));
    });
  }

  @Test
  void theStartOfBytesSelectsExactlyTheBytesThatHaveIt() {
    forManyDraws(random -> {
      byte[] value = FieldType.someBytes(random);
      byte[] start = FieldType.someBytes(random);
      byte[] next = FieldType.someBytes(random);
      byte[] ascending = KeyBuilder.start().addBytes(value).addBytes(next).build();
      byte[] descending = KeyBuilder.start().addBytesDescending(value).addBytes(next).build();
      assertThat(startsWith(ascending, KeyBuilder.start().buildPrefix(start)))
          .isEqualTo(startsWith(descending, KeyBuilder.start().buildPrefixDescending(start)))
          .isEqualTo(startsWith(value, start));
    });
  }

  @Test
  void theReaderAcceptsOnlyWhatTheBuilderWrites() {
    forManyDraws(random ->
        assertRefusedOrRebuilt(anyType(random), FieldType.edgeBytes(random, random.nextInt(20))));
  }

  private static <T> void assertRefusedOrRebuilt(FieldType<T> type, byte[] bytes) {
    T value;
    try {
      value = type.reader().apply(KeyReader.of(bytes));
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasMessageStartingWith("The field at offset 0");
      return;
    }
    KeyBuilder rebuilt = KeyBuilder.start();
    type.adder().accept(rebuilt, value);
    assertThat(bytes).startsWith(rebuilt.build());
  }

  private static void forManyDraws(Consumer<Random> property) {
    Seeds.forEach(
        3,
        0.002,
        seed -> {
          Random random = new Random(seed);
          for (int i = 0; i < 3000; i++) {
            property.accept(random);
          }
        });
  }

  private static List<Pair<?>> tuples(Random random) {
    List<Pair<?>> fields = new ArrayList<>();
    for (int left = random.nextInt(1, 6); left > 0; left--) {
      fields.add(Pair.draw(anyType(random), random));
    }
    return fields;
  }

  private static FieldType<?> anyType(Random random) {
    return FieldType.ALL.get(random.nextInt(FieldType.ALL.size()));
  }

  private static boolean startsWith(byte[] bytes, byte[] prefix) {
    return bytes.length >= prefix.length
        && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
  }
}
