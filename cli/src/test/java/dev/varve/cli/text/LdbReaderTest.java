package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class LdbReaderTest {
  @Test
  void aPlainRowIsCalledAmbiguousExactlyIfItWouldNotLoadBack() {
    List<String> pieces = List.of(" ", "==>", " ==> ", "\n", "\r", "a", "\u00ff", LdbText.TRAILER);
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
      boolean loadsBack;
      try {
        loadsBack =
            read(key + " ==> " + value + "\n" + LdbText.TRAILER + 1, false)
                .equals(List.of(key + "|" + value));
      } catch (BadTextException e) {
        loadsBack = false;
      }
      assertThat(LdbText.ambiguityOf(key.getBytes(ISO_8859_1), value.getBytes(ISO_8859_1)) == null)
          .as("'%s' and '%s'", key, value)
          .isEqualTo(loadsBack);
    }
  }

  @Test
  void hexadecimalTakesEmptyFieldsAndAnyLineEnd() {
    assertThat(read("0x ==> 0x6a\r\n\r\n0X4B ==> 0x\r\nKeys in range: 2\r\n", true))
        .containsExactly("|j", "K|");
  }

  @Test
  void doubtsAreNamedByLine() {
    assertThat(read("0x61 ==> 0x62\nKeys in range: 3", false))
        .containsExactly(
            "in, line 1: looks hexadecimal, but is loaded as plain text; --hex decodes it",
            "0x61|0x62",
            "in, line 2: counts 3 rows, but follows 1");
    assertThat(read("a ==> b", false).getLast()).contains("cut short");
    assertThatThrownBy(() -> read("a ==> b\nc\n", false))
        .hasMessageContainingAll("line 2", "--hex");
    assertThatThrownBy(() -> read("a ==> b\r\nKeys in range: 1\r\n", false))
        .hasMessageContaining("CRLF");
    assertThatThrownBy(() -> read("a ==> b\n", true))
        .hasMessageContainingAll("line 1", "leave out --hex");
    assertThatThrownBy(() -> read("0x6 ==> 0x\n", true)).hasMessageContaining("pairs");
  }

  /** Returns rows as key|value, with any warnings among them. */
  private static List<String> read(String text, boolean hex) {
    List<String> rows = new ArrayList<>();
    RowSource reader =
        new LdbReader(new ByteArrayInputStream(text.getBytes(ISO_8859_1)), "in", hex, rows::add);
    try {
      for (Row row = reader.next(); row != null; row = reader.next()) {
        rows.add(new String(row.key(), ISO_8859_1) + "|" + new String(row.value(), ISO_8859_1));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
