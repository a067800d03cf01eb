package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text in both directions, with RocksDB's own ldb from Debian's rocksdb-tools. */
class LdbIT {
  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bothProgramsReadAndWriteTheSameText(boolean hex) throws Exception {
    assumeTrue(varve.shell("command -v ldb").exitCode() == 0, "ldb is not installed");
    String text =
        (hex
                ? "0x ==> 0x0A00FF\n0x00 ==> 0x\n0x61203D3D3E2062 ==> 0x0D0A\n"
                : "Keys in range: 1 ==> \na b ==> x ==> y\r\né ==> \t\n")
            + "Keys in range: 3\n";
    Files.writeString(folder.resolve("rows.txt"), text);

    varve
        .with("HEX", hex ? "--hex" : "")
        .shell(
            """
            set -e
            ldb --db=first --create_if_missing $HEX load < rows.txt
            ldb --db=first $HEX dump | "$VARVE" load db --format ldb $HEX --json
            "$VARVE" dump db $HEX | tee dumped.txt | ldb --db=second --create_if_missing $HEX load
            ldb --db=second $HEX dump
            """)
        .prints("{\"rows\":3}\n" + text);

    assertThat(Files.readString(folder.resolve("dumped.txt"))).isEqualTo(text);
  }

  @Test
  void anAmbiguousDumpIsRefusedWhole() throws Exception {
    Files.writeString(folder.resolve("rows.csv"), "a,1\nb,\"two\nlines\"\n");
    varve.run("load", "db", "rows.csv").succeeds();
    varve.run("dump", "db").failsWith(2, "\"b\"", "newline", "--hex");
    varve.run("dump", "db", "--until", "b").prints("a ==> 1\nKeys in range: 1\n");
  }
}
