package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.varve.Range;
import dev.varve.error.StoreException;
import dev.varve.spi.Merger;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The mergers that a store finds by name. */
class BuiltInMergersTest extends Scenario {
  private static final byte[] KEY = key(1);

  /** The names are on disk, so they are spelled out. */
  static Stream<Arguments> examples() {
    return Stream.of(
        arguments(
            Merger.littleEndianSum(),
            "varve.littleEndianSum",
            hex("0500000000000000", "ff00000000000000", "ffffffffffffffff", "0200000000000000"),
            hex("0501000000000000")),
        arguments(
            Merger.append(new byte[] {0, -1}),
            "varve.append:00ff",
            hex("", "61", "", "62"),
            hex("00ff6100ff00ff62")),
        arguments(Merger.max(), "varve.max", hex("7f", "8000", "", "80"), hex("8000")),
        arguments(Merger.xor(), "varve.xor", hex("0f", "ff01", "", "000110"), hex("f00010")),
        arguments(Merger.replace(), "varve.replace", hex("09", "01", "07", "02"), hex("02")),
        arguments(
            Merger.sortedInts(),
            "varve.sortedInts",
            List.of(bytes("2,10"), bytes("9,-3"), bytes(""), bytes("2")),
            List.of(bytes("-3,2,2,9,10"))));
  }

  @ParameterizedTest
  @MethodSource("examples")
  void eachIsFoundByNameAndFoldsAlikeAtOnceAndInStages(
      Merger merger, String name, List<byte[]> values, List<byte[]> result) {
    assertThat(merger.name()).isEqualTo(name);
    assertThat(Merger.builtIn(name)).contains(merger);
    byte[] expected = result.getFirst();
    List<byte[]> operands = values.subList(1, values.size());
    assertThat(merger.merge(KEY, null, values)).isEqualTo(expected);
    assertThat(merger.merge(KEY, values.getFirst(), List.of(merger.combine(KEY, operands))))
        .isEqualTo(expected);

    open(withMerger(merger));
    rows.put(KEY, values.getFirst());
    open(options);
    operands.forEach(operand -> rows.merge(KEY, operand));
    assertThat(rows.get(KEY)).isEqualTo(expected);
    rows.compact(Range.all());
    assertThat(rows.get(KEY)).isEqualTo(expected);
  }

  @Test
  void aDelimiterIsCopiedAndIsPartOfTheName() {
    byte[] delimiter = bytes(",");
    Merger commas = Merger.append(delimiter);
    delimiter[0] = ';';
    assertThat(commas.merge(KEY, bytes("a"), List.of(bytes("b")))).isEqualTo(bytes("a,b"));
    assertThat(Merger.append(new byte[0])).isEqualTo(Merger.append());

    open(withMerger(commas));
    assertThatThrownBy(() -> open(withMerger(Merger.append(delimiter))))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("varve.append:2c", "varve.append:3b");
  }

  @Test
  void aNameIsBuiltInOnlyAsItIsRecorded() {
    for (String name : List.of("", "max", "varve.append:", "varve.append:2", "varve.append:2C")) {
      assertThat(Merger.builtIn(name)).isEmpty();
    }
    Merger impostor = new MergerTest.Hooked("varve.append:2c", _ -> {});
    assertThatIllegalArgumentException().isThrownBy(() -> withMerger(impostor));
  }

  @Test
  void operandsThatCouldNotBeFoldedAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Merger.littleEndianSum().checkOperand(KEY, new byte[4]));
    for (String wrong : List.of("a", "1,", "1, 2", "2147483648")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Merger.sortedInts().checkOperand(KEY, bytes(wrong)))
          .withMessageContaining("commas");
    }
  }

  private static List<byte[]> hex(String... values) {
    return Stream.of(values).map(HexFormat.of()::parseHex).toList();
  }
}
