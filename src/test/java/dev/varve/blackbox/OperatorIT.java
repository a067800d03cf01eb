package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looking into a store, changing it, and rescuing it. */
class OperatorIT {
  private static final int ROWS = 3000;

  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder);
    try (Store store = Store.open(folder.resolve("db"))) {
      for (int row = 0; row < ROWS; row++) {
        store.keyspace("default").put(bytes("k%04d".formatted(row)), bytes("value" + row));
      }
      store.flush();
      store.keyspace("other").put(bytes("only in\033the log"), new byte[] {-1});
    }
  }

  @Test
  void scansTakeBoundsPrefixesDirectionAndALimit() throws Exception {
    varve
        .run("scan", "db", "--from", "k0009", "--until", "k0011")
        .prints("k0009 ==> value9\nk0010 ==> value10\n");
    varve
        .run(
            "scan",
            "db",
            "--prefix",
            "k01",
            "--to",
            "k1",
            "--reverse",
            "--limit",
            "2",
            "--json",
            "--memory",
            "64MiB")
        .prints(
            "{\"key\":\"k0199\",\"value\":\"value199\"}\n{\"key\":\"k0198\",\"value\":\"value198\"}\n");
    varve.run("scan", "db", "--keyspace", "other", "--json").failsWith(2, "UTF-8", "--hex");
    varve
        .run("get", "db", "--hex", "6B30303030", "--json")
        .prints("{\"key\":\"0x6B30303030\",\"value\":\"0x76616C756530\"}\n");
  }

  @Test
  void deletesCompactionAndCheckpoints() throws Exception {
    varve.run("checkpoint", "db", "backups/first").succeeds();
    varve.run("delete", "db", "k0000", "absent").prints("");
    varve.run("delete-range", "db", "k0002", "k2").prints("");
    varve.run("delete-range", "db", "--prefix", "k2").prints("");
    varve.run("delete-range", "db").failsWith(2, "--all");
    varve.run("delete-range", "db", "--prefix", "").failsWith(2, "every key", "--all");
    varve.run("delete-range", "db", "--hex", "--from", "0x").failsWith(2, "every key", "--all");
    varve.run("delete-range", "db", "z", "a").failsWith(2, "after its end");
    varve.run("delete", "typo", "k").failsWith(2, "no store");

    JsonObject compacted = json(varve.run("compact", "db", "--json").succeeds());

    assertThat(compacted.get("bytes_after").getAsLong())
        .isLessThan(compacted.get("bytes_before").getAsLong() / 10);
    varve.run("scan", "db").prints("k0001 ==> value1\n");
    assertThat(varve.run("scan", "backups/first").succeeds()).hasLineCount(ROWS);
    assertThat(folder.resolve("typo")).doesNotExist();
  }

  @Test
  void compactionSeparatesValuesAndAllEmptiesAKeyspace() throws Exception {
    varve.run("put", "db", "long", "v".repeat(100)).prints("");
    varve.run("compact", "db", "--min-separated-size", "64", "--compression", "zstd").succeeds();

    assertThat(folder.resolve("db")).isDirectoryContaining("glob:**.blob");
    varve.run("delete-range", "db", "--all").prints("");
    varve.run("scan", "db").prints("");
  }

  @Test
  void whatReadsChangesNoFile() throws Exception {
    String before = varve.shell("cksum db/*").succeeds();

    varve.run("keyspaces", "db", "--json").prints("[\"default\",\"other\"]\n");
    assertThat(varve.run("stats", "db").succeeds())
        .containsPattern("L0 +1 +1 +3,000 +[\\d.]+ KiB +#{40}");
    assertThat(json(varve.run("stats", "db", "--json").succeeds()).get("table_bytes").getAsLong())
        .isEqualTo(Files.size(file(".table")));
    assertThat(varve.run("inspect", file(".table").toString(), "--rows").succeeds())
        .contains(
            "summary keyspace=default codec=lz4 entries=3000", "key=\"k2999\" value=\"value2999\"");
    assertThat(varve.run("inspect", file(".log").toString(), "--rows").succeeds())
        .contains("kind=put sequence=3001 key=\"only in\\x1Bthe log\" value=\"\\xFF\"");
    assertThat(
            varve
                .run("inspect", "db/varve.manifest", "--json")
                .succeeds()
                .lines()
                .map(OperatorIT::json))
        .anyMatch(item -> item.has("name") && item.get("name").getAsString().equals("other"));
    varve.run("inspect", "db/varve.lock").failsWith(2, "does not start as");
    assertThat(varve.run("salvage", "db", "copy").succeeds())
        .contains("3,000 keys in default", "nothing is lost");

    varve.shell("cksum db/*").prints(before);
  }

  @Test
  void damageIsFoundAndTheRestIsSalvaged() throws Exception {
    byte[] table = Files.readAllBytes(file(".table"));
    table[table.length / 3] ^= 1;
    Files.write(file(".table"), table);
    String before = varve.shell("cksum db/*").succeeds();

    Cli.Result verified = varve.run("verify", "db", "--json");
    Cli.Result inspected = varve.run("inspect", file(".table").toString());
    varve.run("salvage", "db", "db/inside").failsWith(2, "inside");
    JsonObject report = json(varve.run("salvage", "db", "new", "--json").succeeds());

    assertThat(List.of(verified.exitCode(), inspected.exitCode())).containsOnly(3);
    assertThat(inspected.out()).contains("damage offset=" + json(verified.out()).get("offset"));
    varve.shell("cksum db/*").prints(before);
    JsonObject lost = report.getAsJsonArray("ranges").get(0).getAsJsonObject();
    assertThat(lost.get("fate").getAsString()).isEqualTo("lost");
    Range range = Range.between(unhex(lost, "from"), unhex(lost, "until"));
    try (Store store = Store.open(folder.resolve("new"))) {
      store.verify();
      Keyspace rows = store.keyspace("default");
      assertThat(rows.<Long>scan(range, Stream::count)).isZero();
      assertThat(rows.<Long>scan(Range.all(), Stream::count)).isBetween(ROWS * 2L / 3, ROWS - 1L);
      assertThat(store.keyspace("other").get(bytes("only in\033the log"))).containsExactly(-1);
    }
  }

  @Test
  void aTerminalGetsEscapesAndAPipeTheBytes() throws Exception {
    assumeTrue(
        varve.shell("script -qec true /dev/null").exitCode() == 0,
        "util-linux's script is not installed");
    varve
        .shell("script -qec '\"$VARVE\" scan db --keyspace other' /dev/null")
        .prints("only in\\x1Bthe log ==> \\xFF\r\n");
    assertThat(varve.run("scan", "db", "--keyspace", "other").succeeds())
        .startsWith("only in\033the log");
  }

  private Path file(String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("db"))) {
      return files.filter(file -> file.toString().endsWith(ending)).findAny().orElseThrow();
    }
  }

  private static JsonObject json(String text) {
    return JsonParser.parseString(text).getAsJsonObject();
  }

  private static byte[] unhex(JsonObject object, String field) {
    return HexFormat.of().parseHex(object.get(field).getAsString().substring(2));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
