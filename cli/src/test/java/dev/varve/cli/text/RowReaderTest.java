package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.cli.text.Dialect.Quotes;
import dev.varve.cli.text.Dialect.Spaces;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowReaderTest {
  private static final String DOUBT =
      "may be the header of a joined file with other columns, but is loaded as a row";
  private static final Dialect USUAL = new Dialect(UTF_8, null, null, null, '#', 0, false);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,é\nb,2\n",
        "a;é\r\nb;2",
        "a\té\rb\t2\r",
        "\uFEFFa,é\nb,2\n",
        "a,é\r\nb,2\u001A",
        "a,é\r\nb,\"2\"\u001A",
        "\"a\",\"é\"\n\"b\",\"2\"\n",
        "\n  \n# x;y\ta\na,é\n,\n\nb,2\n\n",
        "sep=;\r\na;é\r\nb;2\r\n",
        "\uFEFF\"sep=|\"\na|é\nb|2\n",
        "SEP=,,\na,é\nb,2\n",
        "sep=\t\na\té\nb\t2\n",
        "\"a\"\t\"é\"\n\"b\"\t2\n",
        "\uFEFFa,é\n\uFEFFb,2\n\uFEFF",
        "\uFEFF\uFEFFa,é\r\uFEFF# note\r\uFEFF\"b\",2\r",
        "\uFEFFsep=;\r\na;é\r\n\uFEFFsep=;\r\nb;2\r\n",
        "\"\uFEFFa\",é\nb,2\n",
        "a,é\n\u00A0,\nb,2\n",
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
    assertThat(rows("1,5;2\n".getBytes(UTF_8), new Dialect(UTF_8, ';', null, null, null, 0, false)))
        .containsExactly("1,5=2");
    assertThat(
            rows(
                "a\t\"b\"\n".getBytes(UTF_8),
                new Dialect(UTF_8, null, Quotes.CSV, null, null, 0, false)))
        .containsExactly("a=b");
  }

  @Test
  void aBadLineIsNamedByItsNumberInTheFile() {
    assertRefused("# note\na,\"1\n2\"\n\nb,2,3", "line 5", "3 column");
    assertRefused("a,1\n# note\nb,\"2\nc,3\n", "input, line 3", "never closes");
    assertRefused("a,1\nb,\"2\"x\n", "line 2", "--quotes literal");
    assertRefused("sep=;\na;1\nb\n", "line 3", "1 column");
    assertRefused("\na|1\n", "line 2", "--delimiter");
    assertRefused("a,1\n" + "k".repeat(65_537) + ",2\n", "line 2", "65536");
  }

  @Test
  void aTitleIsPointedOutAndCanBeSkipped() throws IOException {
    assertThat(rows("Report,\na,1\n".getBytes(UTF_8), USUAL))
        .contains("input, line 1: looks like a title, not a row; --skip passes over such lines");

    Dialect skipping = new Dialect(UTF_8, null, null, null, null, 1, true);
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

  @Test
  void excelsHintSettlesTheDelimiterAndIsNeverARow() throws IOException {
    assertThat(rows("sep=;\n1,5;2\n")).containsExactly("1,5=2");
    assertThat(keyedBy("sep=;\nv;k\n1;a\n", "k")).containsExactly("a=1");
    assertThat(rows("sep=;\na;1\n".getBytes(UTF_8), dialect(';', null, 0, false)))
        .containsExactly("a=1");
    assertThat(rows("sep=;\na;1\n".getBytes(UTF_8), dialect(null, null, 1, false)))
        .containsExactly("a=1");
    assertThat(rows("sep=;\n".getBytes(UTF_8), dialect('=', null, 0, false)))
        .containsExactly("sep=;");
    assertThatThrownBy(() -> rows("sep=;\na;1\n".getBytes(UTF_8), dialect(',', null, 0, false)))
        .hasMessageContainingAll("line 1", "';'", "','");
    assertRefused("a,1\nsep=;\nb;2,5\n", "line 2", "';'", "','");
  }

  @Test
  void aFirstRowMaySpanLines() throws IOException {
    assertThat(keyedBy("\"first;\nname\",id\nAda,1\n", "id")).containsExactly("1=Ada");
    assertThat(rows("a,\"x\ty\nz\"\n")).containsExactly("a=x\ty\nz");
    assertThat(rows("a\"\t1\nb\"\t2,5\n")).containsExactly("a\"=1", "b\"=2,5");
  }

  @Test
  void aTabIsRefusedWhereItCouldMakeTwoRowsOne() throws IOException {
    assertRefused("a,1,2\nb,red,\"green\tblue\"\n", "line 2", "column 3", "tab");
    assertThatThrownBy(() -> keyedBy("a,b,c\n\"x\ty\",z,1\n", "a", "b"))
        .hasMessageContainingAll("line 2", "column 1", "tab");
    assertThat(rows("\"a\tb\",\"c\td\"\n")).containsExactly("a\tb=c\td");
  }

  @Test
  void aBlankKeyIsRefusedButNotABlankPartOfOne() throws IOException {
    for (String blank : List.of("", "\"\"", "  ", "\u00A0", "\uFEFF")) {
      assertRefused("a,1\n" + blank + ",2\n", "line 2", "key is blank");
    }
    assertThatThrownBy(() -> keyedBy("a,b,c\n,,1\n", "a", "b"))
        .hasMessageContaining("key is blank");
    assertThat(keyedBy("a,b,c\nx,,1\n", "a", "b")).containsExactly("x\t=1");
  }

  @Test
  void joinedFilesLoadAsTheyWouldApart() throws IOException {
    for (String header : List.of("\uFEFFk,v", "\uFEFF\"K\",\"v \"", "k,v")) {
      assertThat(keyedBy("\uFEFFk,v\na,1\n" + header + "\nb,2\n", "k"))
          .containsExactly("a=1", "input, line 3: repeats the header, and is not loaded", "b=2");
    }
    assertThat(rows("\uFEFFa,1\r\n\uFEFFb,2\r\n".getBytes(UTF_16LE), USUAL))
        .containsExactly("a=1", "b=2");
    assertThat(keyedBy("id,name\nen,English\nid,Indonesian\n\uFEFFfr,French\n", "id"))
        .containsExactly("en=English", "input, line 3: " + DOUBT, "id=Indonesian", "fr=French");
    Dialect words = dialect(',', null, 0, true);
    assertThat(rows("word\nword\n".getBytes(UTF_8), words)).containsExactly("word=");
  }

  @Test
  void aRowThatMayBeAnotherHeaderIsPointedOut() throws IOException {
    for (String header : List.of("id,email", "E-Mail,Name", "\uFEFFnr,titel")) {
      assertThat(keyedBy("id,name\n1,Ada\n" + header + "\n2,b\n", "id"))
          .contains("input, line 3: " + DOUBT);
    }
  }

  @Test
  void whatSpreadsheetsAndShellsAddAroundJoinedTablesIsNoRow() throws IOException {
    assertThat(keyedBy("k,v\na,1\nk,v,,\nb,2,,\n\u001A", "k"))
        .startsWith("a=1")
        .endsWith("b=2")
        .hasSize(3);
    assertThat(rows("sep=|\nPeople\nk|v\na|1\n".getBytes(UTF_8), dialect(null, null, 2, true)))
        .containsExactly("a=1");
    byte[] titled = "People,\nk,v\na,1\nPeople,\nk,v\nb,2\n".getBytes(UTF_8);
    assertThatThrownBy(() -> rows(titled, dialect(null, null, 1, true)))
        .hasMessageContainingAll("line 5", "titles");
    assertThatThrownBy(() -> keyedBy("k,v\n\u00EF\u00BB\u00BFk,w\n", "v"))
        .hasMessageContaining("byte-order mark");
    assertRefused("\u200B,1\n", "blank");
  }

  @Test
  void aJoinThatWouldBeMisreadIsRefused() {
    for (String header : List.of("v,k", "\uFEFFv,k", "\uFEFFkey,v")) {
      assertThatThrownBy(() -> keyedBy("k,v\na,1\n" + header + "\n2,b\n", "k"))
          .hasMessageContainingAll("line 3", "other columns");
    }
    assertRefused("a,1\nb,2\uFEFFc,3\n", "line 2", "byte-order mark");
    assertRefused("\uFEFFa,1\uFEFFb,2", "line 1", "byte-order mark");
    assertRefused("a,1\uFEFFb,2\nc,3\n", "line 1", "byte-order mark");
    assertRefused("a,1\nb\uFEFFc,3\n", "line 2", "byte-order mark");
    assertRefused("a,1\nb,\"cut\n\uFEFFc,3\"\n", "line 3", "byte-order mark");
    assertRefused("a,1\nï»¿b,2\n", "line 2", "byte-order mark");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"x, y\"", "\"5\"\" disk\"", "\"two\nlines\"", "\"a\nb\tc\"", "\"\""})
  void aSpreadsheetsQuotesBetweenTabsAreNeverKeptUnasked(String cell) throws IOException {
    String text = "a\t1\nb\t" + cell + "\n";
    assertRefused(text, "--quotes csv");
    assertThat(rows(text.getBytes(UTF_8), dialect(null, Quotes.CSV, 0, false)))
        .containsExactly("a=1", "b=" + cell.substring(1, cell.length() - 1).replace("\"\"", "\""));
  }

  @Test
  void quotesThatNoSpreadsheetWritesAreData() throws IOException {
    assertThat(rows("a\t5\" disk\nb\t\"Hi\", I said\n"))
        .containsExactly("a=5\" disk", "b=\"Hi\", I said");
    assertThat(rows("a\t\"open\n")).containsExactly("a=\"open");
    assertThat(rows("a\t\"x\"\n".getBytes(UTF_8), dialect(null, Quotes.LITERAL, 0, false)))
        .containsExactly("a=\"x\"");
    assertThatThrownBy(() -> keyedBy("\"k\"\tv\n", "k")).hasMessageContaining("--quotes csv");
  }

  @Test
  void aSpaceAfterMostDelimitersNeedsADecision() throws IOException {
    assertRefused("a, 1\n\nb, \"2,5\"\nc,\n", "line 1", "--spaces trim");
    assertRefused("a, 1\nb,\" 2,5\"\n", "line 1", "--spaces trim");
    assertRefused("a, 1\nb,2\nc, 3\n", "line 1", "--spaces trim");
    assertThat(rows("a, 1\nb,2\n")).containsExactly("a= 1", "b=2");
    assertThat(keyedBy("k, v\na,1\n", "k")).containsExactly("a=1");
    assertThatThrownBy(() -> keyedBy("k,v\na, 1\n", "k")).hasMessageContaining("--spaces");
    assertThat(rows("a,1\nb ,2\n c,3\n"))
        .containsExactly(
            "a=1",
            "input, line 2: the spaces around 'b ' are kept; --spaces trim removes them",
            "b =2",
            " c=3");
  }

  @Test
  void spacesAreTrimmedOrKeptAsAsked() throws IOException {
    byte[] text = "a , \" 1,5\" \nb, 2\n".getBytes(UTF_8);
    assertThat(rows(text, new Dialect(UTF_8, null, null, Spaces.TRIM, null, 0, false)))
        .containsExactly("a=1,5", "b=2");
    Dialect keeping = new Dialect(UTF_8, null, null, Spaces.KEEP, null, 0, false);
    assertThat(rows("a , 1\n".getBytes(UTF_8), keeping)).containsExactly("a = 1");
  }

  @Test
  void aSumBelowTheTableIsPointedOut() throws IOException {
    assertThat(rows("a,1\nTotal:,1\n\n").getLast()).contains("line 2", "looks like a sum");
    assertThat(rows("total,1\nzone,2\n")).containsExactly("total=1", "zone=2");
  }

  @Test
  void emptyColumnsBeyondTheHeaderAreLeftOut() throws IOException {
    assertThat(keyedBy("k,v,w,,\na,1,,,\nb,2,3,,note\n", "k"))
        .containsExactly("a=1\t", "b=2\t3\t\tnote");
  }

  @Test
  void aTitleIsNotTakenForTheHeader() throws IOException {
    Dialect header = dialect(null, null, 0, true);
    for (String title : List.of("Report,,\n,,\n", "Exported,today,\n", ",Sizes,\n")) {
      assertThatThrownBy(() -> rows((title + "k,v,w\na,1,2\n").getBytes(UTF_8), header))
          .hasMessageContainingAll("line 1", "column 3", "--skip");
    }
    assertThat(rows(",v\n0,1\n".getBytes(UTF_8), header)).containsExactly("0=1");
  }

  @Test
  void aDumpIsNotTakenForATable() {
    assertRefused("a ==> 1\nKeys in range: 1\n", "line 1", "--format ldb");
    assertRefused("a ==> 1,2\nKeys in range: 1\n", "line 2", "--format ldb");
  }

  private static Dialect dialect(Character delimiter, Quotes quotes, int skip, boolean header) {
    return new Dialect(UTF_8, delimiter, quotes, null, null, skip, header);
  }

  private static List<String> rows(String text) throws IOException {
    return rows(text.getBytes(UTF_8), USUAL);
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
    Dialect withHeader = new Dialect(UTF_8, null, null, null, null, 0, true);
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
