package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text in both directions, with RocksDB's own ldb from Debian's rocksdb-tools. */
class LdbIT {
  private static final Instant LATE = Instant.parse("2999-01-01T00:00:00.001Z");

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
  void aPipeFromAnLdbThatFailsLoadsNothing() throws Exception {
    assumeTrue(varve.shell("command -v ldb").exitCode() == 0, "ldb is not installed");
    varve
        .shell("ldb --db=absent dump --hex 2>/dev/null | \"$VARVE\" load db --format ldb --hex")
        .failsWith(2, "standard input", "Keys in range", "varve import");
    assertThat(folder.resolve("db")).doesNotExist();
  }

  @Test
  void expiryComesThroughADumpAndALoad() throws Exception {
    try (Store store = Store.open(folder.resolve("db"))) {
      store.keyspace("default").put(bytes("a"), bytes("1"), LATE);
      store.keyspace("default").put(bytes("b"), bytes("2"));
    }
    varve
        .shell(
            """
            "$VARVE" dump db --hex | "$VARVE" load copy --format ldb --hex --json
            "$VARVE" dump copy
            "$VARVE" dump copy --no-expiry
            """)
        .prints(
            """
            {"rows":2}
            a ==> 1
            a expires at 2999-01-01T00:00:00.001Z
            b ==> 2
            Keys in range: 2
            a ==> 1
            b ==> 2
            Keys in range: 2
            """);
  }

  @Test
  void aRowWhosePartsExpireApartIsDumpedOnlyOnRequest() throws Exception {
    KeyspaceOptions appending = KeyspaceOptions.defaults().withMerger(Merger.append());
    try (Store store =
        Store.open(folder.resolve("db"), Options.defaults().withKeyspace("default", appending))) {
      Keyspace rows = store.keyspace("default");
      rows.merge(bytes("a"), bytes("1"), LATE);
      rows.merge(bytes("a"), bytes("2"), LATE);
      rows.merge(bytes("b"), bytes("3"), LATE);
      rows.merge(bytes("b"), bytes("4"), LATE.minusSeconds(1));
    }
    varve.run("dump", "db").failsWith(2, "\"b\"", "checkpoint", "--last-expiry");
    Cli.Result hex = varve.run("dump", "db", "--hex");
    assertThat(hex.exitCode()).isEqualTo(2);
    assertThat(hex.out()).doesNotContain("0x62", "Keys in range");
    varve
        .run("dump", "db", "--last-expiry")
        .prints(
            "a ==> 12\na expires at %s\nb ==> 34\nb expires at %s\nKeys in range: 2\n"
                .formatted(LATE, LATE));
  }

  @Test
  void aFirstKeyThatLoadWouldTakeForAByteOrderMarkIsRefused() throws Exception {
    try (Store store = Store.open(folder.resolve("db"))) {
      store.keyspace("default").put(bytes("a"), bytes("1"));
      store.keyspace("default").put(bytes("\uFEFFb"), bytes("2"));
    }
    varve.run("dump", "db").prints("a ==> 1\n\uFEFFb ==> 2\nKeys in range: 2\n");
    varve.run("dump", "db", "--from", "b").failsWith(2, "byte-order mark", "--hex");
  }

  @Test
  void anAmbiguousDumpIsRefusedWhole() throws Exception {
    Files.writeString(folder.resolve("rows.csv"), "a,1\nb,\"two\nlines\"\n");
    varve.run("load", "db", "rows.csv").succeeds();
    varve.run("dump", "db").failsWith(2, "\"b\"", "newline", "--hex");
    varve.run("dump", "db", "--until", "b").prints("a ==> 1\nKeys in range: 1\n");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
