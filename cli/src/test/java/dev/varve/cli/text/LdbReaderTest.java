package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.cli.text.LdbReader.Spelling;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class LdbReaderTest {
  private static final String MARK = "\u00EF\u00BB\u00BF";

  @Test
  void aPlainRowIsCalledAmbiguousExactlyIfItWouldNotLoadBack() {
    List<String> pieces =
        List.of(" ", "==>", " ==> ", "\n", "\r", "a", "\u00ff", LdbText.TRAILER, LdbText.EXPIRES);
    RandomGenerator random = new SplittableRandom(1);
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    for (int trial = 0; trial < 2000; trial++) {
      String key = text.get();
      String value = text.get();
      String row = key + " ==> " + value + "\n";
      boolean loadsBack;
      try {
        loadsBack = read(row + LdbText.TRAILER + 1, false).equals(List.of(key + "|" + value));
      } catch (BadTextException e) {
        loadsBack = false;
      }
      assertThat(LdbText.ambiguityOf(key.getBytes(ISO_8859_1), value.getBytes(ISO_8859_1)) == null)
          .as("'%s' and '%s'", key, value)
          .isEqualTo(loadsBack);
      if (loadsBack) {
        String expiry = key + new String(LdbText.expiry(Instant.EPOCH), ISO_8859_1) + "\n";
        assertThat(read(row + expiry + LdbText.TRAILER + 1, false))
            .containsExactly(key + "|" + value + " until " + Instant.EPOCH);
      }
    }
  }

  @Test
  void hexadecimalTakesEmptyFieldsAndAnyLineEnd() {
    assertThat(read("0x ==> 0x6a\r\n\r\n0X4B ==> 0x\r\nKeys in range: 2\r\n", true))
        .containsExactly("|j", "K|");
  }

  @Test
  void doubtsAreNamedByLine() {
    assertThatThrownBy(() -> read("0x61 ==> 0x62\nKeys in range: 1", false))
        .hasMessageContainingAll("line 1", "--hex", "--no-hex");
    assertThatThrownBy(() -> read("a ==> b\nKeys in range: 3", false))
        .hasMessageContainingAll("line 2", "counts 3 rows, but follows 1");
    assertThatThrownBy(() -> read("a ==> b", false)).hasMessageContaining("cut short");
    assertThatThrownBy(() -> read("a ==> b\rKeys in range: 1\r", false))
        .hasMessageContaining("line ends");
    assertThatThrownBy(() -> read(new String("a ==> b\n".getBytes(UTF_16), ISO_8859_1), true))
        .hasMessageContaining("UTF-16");
    assertThatThrownBy(() -> read("a ==> b\nc\n", false))
        .hasMessageContainingAll("line 2", "--hex");
    assertThatThrownBy(() -> read("a ==> b\r\nKeys in range: 1\r\n", false))
        .hasMessageContaining("CRLF");
    assertThatThrownBy(() -> read("a ==> b\n", true))
        .hasMessageContainingAll("line 1", "leave out --hex");
    assertThatThrownBy(() -> read("0x6 ==> 0x\n", true)).hasMessageContaining("pairs");
  }

  @Test
  void aDumpThatIsCutAnywhereIsRefused() {
    String dump =
        "a ==> 1\n".repeat(11) + "a expires at 2031-05-06T07:08:09Z\n" + LdbText.TRAILER + 11;
    assertThat(read(dump, false)).hasSize(11);
    for (int length = 0; length < dump.length(); length++) {
      String cut = dump.substring(0, length);
      assertThatThrownBy(() -> read(cut, false), cut).isInstanceOf(BadTextException.class);
      if (length > 0) {
        assertThatThrownBy(() -> read(dump + "\n" + cut, false), cut)
            .isInstanceOf(BadTextException.class);
      }
    }
  }

  @Test
  void dumpsMayBeJoinedAsEditorsSaveThem() {
    String plain = MARK + "a ==> 1\n" + MARK + "b ==> 2\nKeys in range: 2 \n\n";
    assertThat(read(plain + plain, false))
        .containsExactly("a|1", MARK + "b|2", "a|1", MARK + "b|2");
    String hex = MARK + "  0x61 ==>  0x31 \r\n  Keys in range: 1\r\n";
    assertThat(read(hex + hex, true)).containsExactly("a|1", "a|1");
  }

  @Test
  void anExpiryBelongsToTheRowAboveIt() {
    String time = " expires at 2031-05-06T07:08:09Z";
    assertThat(read("0x61 ==> 0x31\r\n0x61" + time + "\r\nKeys in range: 1\r\n", true))
        .containsExactly("a|1 until 2031-05-06T07:08:09Z");
    assertThat(read("a" + time + " ==> b" + time + "\nKeys in range: 1\n", false))
        .containsExactly("a" + time + "|b" + time);
    for (String before : List.of("", "b ==> 1\n", "a ==> 1\na" + time + "\n")) {
      assertThatThrownBy(() -> read(before + "a" + time + "\nKeys in range: 1\n", false))
          .hasMessageContaining("does not follow the row");
    }
    assertThatThrownBy(() -> read("a ==> 1\na expires at 2031-05-06\n", false))
        .hasMessageContainingAll("line 2", "not a time");
  }

  @Test
  void plainTextThatLooksHexadecimalLoadsIfItIsCalledPlain() {
    assertThat(read("0x61 ==> 0x62\nKeys in range: 1", Spelling.PLAIN))
        .containsExactly("0x61|0x62");
  }

  private static List<String> read(String text, boolean hex) {
    return read(text, hex ? Spelling.HEX : Spelling.UNSAID);
  }

  /** Returns rows as key|value, with any expiry. */
  private static List<String> read(String text, Spelling spelling) {
    List<String> rows = new ArrayList<>();
    RowSource reader =
        new LdbReader(new ByteArrayInputStream(text.getBytes(ISO_8859_1)), "in", spelling);
    try {
      for (Row row = reader.next(); row != null; row = reader.next()) {
        rows.add(
            new String(row.key(), ISO_8859_1)
                + "|"
                + new String(row.value(), ISO_8859_1)
                + (row.expiresAt() == null ? "" : " until " + row.expiresAt()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
