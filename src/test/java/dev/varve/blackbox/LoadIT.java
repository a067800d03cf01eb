package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadIT {
  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder).with("LC_ALL", "C");
  }

  @Test
  void tabSeparatedFieldsComeBackAsTheyWere() throws Exception {
    Files.writeString(
        folder.resolve("in.txt"),
        """
        # A comment, with "a quote
        U+2\tkName\t"open, never closed

        U+1\tkName\t 丘; a\\b #1\s
        U+1\tkAlias\t"whole"
        """);
    Cli.Result load = varve.run("load", "db", "in.txt", "--key-columns", "1,2", "--comment", "#");
    assertThat(load.succeeds()).isEmpty();
    assertThat(load.err()).contains("line 5", "--quotes csv", "loaded 3 rows");
    varve
        .run("scan", "db")
        .prints(
            """
            U+1\tkAlias ==> "whole"
            U+1\tkName ==>  丘; a\\b #1\s
            U+2\tkName ==> "open, never closed
            """);
  }

  @Test
  void keyColumnsMayComeInAnyOrderFromAPipe() throws Exception {
    varve
        .shell(
            """
            printf 'w,x,y,z\\na,"b,""1"" x",c,d' |
              "$VARVE" load db - --header --key-columns 3,1 --keyspace rows
            """)
        .succeeds();
    varve.run("scan", "db", "--keyspace", "rows").prints("c\ta ==> b,\"1\" x\td\n");
  }

  @Test
  void aBadLineInAnyFileOrPipeLeavesTheStoreAsItWas() throws Exception {
    varve.run("put", "db", "a", "kept").prints("");
    String before = varve.shell("ls -A db; cksum db/*").succeeds();
    Files.writeString(folder.resolve("good.csv"), "z,1\na,2\n");
    Files.writeString(folder.resolve("in.csv"), "a,1\n\nb,2\nc\n");

    varve.run("load", "db", "good.csv", "in.csv").failsWith(2, "in.csv, line 4", "1 column");
    varve
        .shell("\"$VARVE\" load db --keyspace new < in.csv")
        .failsWith(2, "standard input, line 4");
    varve.shell("\"$VARVE\" load new/db < in.csv").failsWith(2, "standard input, line 4");

    varve.shell("ls -A db; cksum db/*").prints(before);
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aSpreadsheetsFileLoadsByNameAndTheLastRowOfAKeyWins() throws Exception {
    varve.run("put", "db", "b", "old").prints("");
    Files.writeString(
        folder.resolve("in.csv"),
        "Note;ID\r\nfirst;b\r\n;\r\n\"é;1\";c\r\nx;a\r\nlast;b\r\n",
        UTF_16);
    Cli.Result load = varve.run("load", "db", "in.csv", "--key-columns", "id", "--json");
    assertThat(load.succeeds()).isEqualTo("{\"rows\":3,\"replaced\":1}\n");
    assertThat(load.err()).hasLineCount(1).contains("varve: warning: in.csv, line 6", "\"b\"");
    varve.run("scan", "db").prints("a ==> x\nb ==> last\nc ==> é;1\n");
  }

  @Test
  void aKilledLoadChangesNoRowAndTheNextClearsUp() throws Exception {
    varve.run("put", "db", "a", "kept").prints("");
    Process load = varve.command("load", "db").start();
    // More than the pipe and the reader's buffers hold, so it has staged rows by now.
    load.getOutputStream().write("z,1\na,2\n".repeat(400_000).getBytes(UTF_8));
    load.destroyForcibly().waitFor();
    assertThat(folder.resolve("db")).isDirectoryContaining("glob:**/varve.staging-*");

    varve.shell("echo b,1 | \"$VARVE\" load db").succeeds();

    varve.run("scan", "db").prints("a ==> kept\nb ==> 1\n");
    assertThat(folder.resolve("db")).isDirectoryNotContaining("glob:**/varve.staging-*");
  }

  @Test
  void anOpenQuoteDoesNotFillTheHeap() throws Exception {
    Files.writeString(folder.resolve("in.csv"), "a,1\nb,\"丘\n" + "c,3\n".repeat(16 << 20));
    varve.with("JAVA_OPTS", "-Xmx128m").run("load", "db", "in.csv").failsWith(2, "line 2", "quote");
  }

  @Test
  void anotherEncodingMustBeNamed() throws Exception {
    Files.writeString(folder.resolve("in.csv"), "a,1\nb,café\n", ISO_8859_1);
    varve.run("load", "db", "in.csv").failsWith(2, "line 2", "--encoding");
    varve.run("load", "db", "in.csv", "--encoding", "latin1").succeeds();
    varve.run("get", "db", "b").prints("café\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          absent.csv                | absent.csv: no such file
          .                         | is a folder
          in.csv --key-columns 3    | names column 3
          in.csv --key-columns 0    | count from 1
          in.csv --delimiter ab     | one character
          in.csv --encoding foo     | 'foo' is unknown
          in.csv --format ldb --header | --header does not apply
          """)
  void badArgumentsCreateNoStore(String arguments, String cause) throws Exception {
    Files.writeString(folder.resolve("in.csv"), "a,1\n");
    varve.run(("load db " + arguments).split(" ")).failsWith(2, cause);
    assertThat(folder.resolve("db")).doesNotExist();
  }
}
