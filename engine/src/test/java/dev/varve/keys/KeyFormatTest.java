package dev.varve.keys;

import static dev.varve.keys.KeyBuilder.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users have stored these bytes, so no vector here may ever change. */
class KeyFormatTest {
  private static final UUID ID = UUID.fromString("f0112233-4455-6677-8899-aabbccddeeff");

  @Test
  void ascendingVectors() {
    assertBytes(start(), "");
    assertBytes(start().addBoolean(false).addBoolean(true), "00 01");
    assertBytes(
        start().addInt(Integer.MIN_VALUE).addInt(-1).addInt(258), "00000000 7fffffff 80000102");
    assertBytes(start().addLong(-2L).addLong(42L), "7ffffffffffffffe 800000000000002a");
    assertBytes(start().addDouble(-1.5).addDouble(1.5), "4007ffffffffffff bff8000000000000");
    assertBytes(start().addDouble(-0.0).addDouble(0.0), "7fffffffffffffff 8000000000000000");
    assertBytes(start().addDouble(Double.longBitsToDouble(-1)), "fff8000000000000");
    assertBytes(start().addString("").addString("a\0é😀"), "0001 61 00ff c3a9 f09f9880 0001");
    assertBytes(start().addBytes(bytes("00 ff 01")), "00ff ff 01 0001");
    assertBytes(start().addInstant(Instant.EPOCH.minusNanos(1)), "7fffffffffffffff 3b9ac9ff");
    assertBytes(start().addUuid(ID), "f011223344556677 8899aabbccddeeff");
    assertThat(start().addBoolean(true).buildPrefix("a\0")).isEqualTo(bytes("01 61 00ff"));
  }

  @Test
  void descendingVectors() {
    assertBytes(start().addBooleanDescending(false).addBooleanDescending(true), "ff fe");
    assertBytes(start().addIntDescending(258).addLongDescending(42L), "7ffffefd 7fffffffffffffd5");
    assertBytes(start().addDoubleDescending(1.5), "4007ffffffffffff");
    assertBytes(start().addStringDescending("").addStringDescending("a\0"), "fffe 9e ff00 fffe");
    assertBytes(start().addBytesDescending(bytes("00 ff 01")), "ff00 00 fe fffe");
    assertBytes(
        start().addInstantDescending(Instant.ofEpochSecond(1, 2)), "7ffffffffffffffe fffffffd");
    assertBytes(start().addUuidDescending(ID), "0feeddccbbaa9988 7766554433221100");
    assertThat(start().addBoolean(true).buildPrefixDescending("a\0"))
        .isEqualTo(bytes("01 9e ff00"));
  }

  @Test
  void anUnpairedSurrogateIsRefusedAndAddsNothing() {
    KeyBuilder key = start().addBoolean(true);
    for (String text : List.of("a\ud83d", "a\ude00\ud83d", "a\ud83db")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> key.addString(text))
          .withMessageEndingWith("surrogate at index 1");
      assertThatIllegalArgumentException().isThrownBy(() -> key.buildPrefixDescending(text));
    }
    assertBytes(key, "01");
  }

  @Test
  void malformedFieldsAreRefused() {
    assertRefused("", KeyReader::readBoolean, "cut short");
    assertRefused("02", KeyReader::readBoolean, "not a boolean");
    assertRefused("01", KeyReader::readBooleanDescending, "not a boolean");
    assertRefused("800000", KeyReader::readInt, "cut short");
    assertRefused("fff8000000000001", KeyReader::readDouble, "NaN");
    assertRefused("61", KeyReader::readBytes, "cut short");
    assertRefused("61 00", KeyReader::readBytes, "cut short");
    assertRefused("61 0002", KeyReader::readBytes, "unknown escape");
    assertRefused("c080 0001", KeyReader::readString, "not UTF-8");
    assertRefused("eda080 0001", KeyReader::readString, "not UTF-8");
    assertRefused("8000000000000000 3b9aca00", KeyReader::readInstant, "not an instant");
    assertRefused("ffffffffffffffff 00000000", KeyReader::readInstant, "not an instant");
    assertRefused("0000000000000000 00000000", KeyReader::readInstant, "not an instant");
    assertRefused("f011223344556677 88", KeyReader::readUuid, "cut short");
  }

  @Test
  void aRefusedReadStaysBeforeItsField() {
    KeyReader reader = KeyReader.of(start().addString("a").addLong(7L).build());
    assertThat(reader.readString()).isEqualTo("a");
    assertThatIllegalArgumentException()
        .isThrownBy(reader::readUuid)
        .withMessage("The field at offset 3 of the key is cut short");
    assertThat(reader.readLong()).isEqualTo(7);
  }

  @Test
  void prefixesSelectRowsOfAStore(@TempDir Path directory) {
    try (Store store = Store.open(directory)) {
      Keyspace names = store.keyspace("names");
      for (String name : List.of("", "a", "ab", "ab\0", "abc", "b")) {
        names.put(start().addStringDescending(name).addInt(-1).build(), new byte[0]);
      }
      assertThat(scan(names, start().addStringDescending("ab").build())).containsExactly("ab");
      assertThat(scan(names, start().addStringDescending("").build())).containsExactly("");
      assertThat(scan(names, start().buildPrefixDescending("ab")))
          .containsExactly("abc", "ab\0", "ab");
    }
  }

  private static List<String> scan(Keyspace names, byte[] prefix) {
    List<String> found = new ArrayList<>();
    try (Cursor cursor = names.cursor(Range.prefix(prefix))) {
      while (cursor.next()) {
        found.add(KeyReader.of(cursor.key()).readStringDescending());
      }
    }
    return found;
  }

  private static void assertRefused(String hex, Consumer<KeyReader> read, String problem) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read.accept(KeyReader.of(bytes(hex))))
        .withMessageContaining(problem);
  }

  private static void assertBytes(KeyBuilder key, String hex) {
    assertThat(key.build()).inHexadecimal().isEqualTo(bytes(hex));
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
