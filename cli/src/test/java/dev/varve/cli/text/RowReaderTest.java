package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.cli.text.Dialect.Quotes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowReaderTest {
  private static final Dialect USUAL = new Dialect(UTF_8, null, null, '#', 0, false);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,é\nb,2\n",
        "a;é\r\nb;2",
        "a\té\rb\t2\r",
        "\uFEFFa,é\nb,2\n",
        "\"a\",\"é\"\n\"b\",\"2\"\n",
        "\n  \n# x;y\ta\na,é\n,\n\nb,2\n\n",
      })
  void filesAsPeopleSaveThemGiveTheSameRows(String text) throws IOException {
    assertThat(rows(text.getBytes(UTF_8), USUAL)).containsExactly("a=é", "b=2");
  }

  @Test
  void utf16NeedsItsByteOrderMark() throws IOException {
    assertThat(rows("\uFEFFa,é\n".getBytes(UTF_16LE), USUAL)).containsExactly("a=é");
    assertThatThrownBy(() -> rows("a,b\n".getBytes(UTF_16LE), USUAL))
        .hasMessageContainingAll("line 1", "--encoding");
  }

  @Test
  void optionsSettleWhatIsAmbiguous() throws IOException {
    assertRefused("1,5;2\n", "line 1", "--delimiter");
    assertThat(rows("1,5;2\n".getBytes(UTF_8), new Dialect(UTF_8, ';', null, null, 0, false)))
        .containsExactly("1,5=2");
    assertThat(
            rows(
                "a\t\"b\"\n".getBytes(UTF_8), new Dialect(UTF_8, null, Quotes.CSV, null, 0, false)))
        .containsExactly("a=b");
  }

  @Test
  void aBadLineIsNamedByItsNumberInTheFile() {
    assertRefused("# note\na,\"1\n2\"\n\nb,2,3", "line 5", "3 column");
    assertRefused("a,1\n# note\nb,\"2\nc,3\n", "input, line 3", "never closes");
    assertRefused("a,1\nb,\"2\"x\n", "line 2", "--quotes literal");
    assertRefused("sep=;\na;1\n", "line 1", "--skip 1");
    assertRefused("\na|1\n", "line 2", "--delimiter");
    assertRefused("a,1\n" + "k".repeat(65_537) + ",2\n", "line 2", "65536");
  }

  @Test
  void aTitleIsPointedOutAndCanBeSkipped() throws IOException {
    assertThat(rows("Report,\na,1\n".getBytes(UTF_8), USUAL))
        .contains("input, line 1: looks like a title, not a row; --skip passes over such lines");

    Dialect skipping = new Dialect(UTF_8, null, null, null, 1, true);
    assertThat(rows("A; title\nk,v\na,1\n".getBytes(UTF_8), skipping)).containsExactly("a=1");
    assertThatThrownBy(() -> rows("Title\nk,v\na\n".getBytes(UTF_8), skipping))
        .hasMessageContaining("line 3");
  }

  @Test
  void keyColumnsGoByNameInAnyLetterCase() throws IOException {
    assertThat(keyedBy("Name; ÉTAGE ;x\na;1;b\n", "étage", "NAME")).containsExactly("1\ta=b");
    assertThat(keyedBy("id,ID\na,1\n", "ID")).containsExactly("1=a");
    assertThat(keyedBy("a,b,c\nx,y,z\n", "c", "1")).containsExactly("z\tx=y");
    assertThatThrownBy(() -> keyedBy("id,ID\na,1\n", "Id"))
        .hasMessageContainingAll("line 1", "[1, 2]", "--key-columns");
    assertThatThrownBy(() -> keyedBy("a,b\n", "c"))
        .hasMessageContainingAll("no column 'c'", "[a, b]");
    assertThatThrownBy(() -> keyedBy("a,b\n", "A", "1")).hasMessageContaining("twice");
    assertThatThrownBy(() -> keyedBy("a,2024\n", "2024")).hasMessageContaining("--key-names");
  }

  private static void assertRefused(String text, String... cause) {
    assertThatThrownBy(() -> rows(text.getBytes(UTF_8), USUAL))
        .isInstanceOf(BadTextException.class)
        .hasMessageContainingAll(cause);
  }

  /** Returns rows as key=value, with any warnings among them. */
  private static List<String> rows(byte[] text, Dialect dialect) throws IOException {
    return rows(text, dialect, KeyColumns.parse(List.of("1")));
  }

  private static List<String> keyedBy(String text, String... columns) throws IOException {
    Dialect withHeader = new Dialect(UTF_8, null, null, null, 0, true);
    return rows(text.getBytes(UTF_8), withHeader, KeyColumns.parse(List.of(columns)));
  }

  private static List<String> rows(byte[] text, Dialect dialect, KeyColumns key)
      throws IOException {
    List<String> rows = new ArrayList<>();
    RowReader reader =
        new RowReader(new ByteArrayInputStream(text), "input", dialect, key, rows::add);
    for (Row row = reader.next(); row != null; row = reader.next()) {
      rows.add(new String(row.key(), UTF_8) + "=" + new String(row.value(), UTF_8));
    }
    return rows;
  }
}
