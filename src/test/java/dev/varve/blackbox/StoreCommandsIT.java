package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreCommandsIT {
  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder);
  }

  @Test
  void laterProcessesReadWhatPutWrote() throws Exception {
    varve.run("put", "db", "b", "old").prints("");
    varve.run("put", "db", "b", "new").prints("");
    varve.run("put", "db", "--", "@a", "-x").prints("");
    varve.run("put", "db", "b", "", "--keyspace", "other").prints("");

    varve.run("get", "db", "b").prints("new\n");
    varve.run("get", "db", "c").failsWith(1, "not found");
    varve.run("scan", "db").prints("@a ==> -x\nb ==> new\n");
    varve.run("scan", "db", "--keyspace", "other").prints("b ==> \n");
    varve.run("verify", "db").prints("ok\n");
  }

  @Test
  void bytesDoNotDependOnTheLocale() throws Exception {
    varve.with("LC_ALL", "C");
    varve.shell("\"$VARVE\" put db 鍵 'é𠀀'").prints("");
    varve.run("put", "db", "--hex", "0x00ff", "0A80").prints("");

    varve.shell("\"$VARVE\" get db 鍵").prints("é𠀀\n");
    varve.run("scan", "db", "--hex").prints("0x00FF ==> 0x0A80\n0xE98DB5 ==> 0xC3A9F0A08080\n");
    varve.run("get", "db", "--hex", "00FF").prints("0x0A80\n");
    varve.shell("\"$VARVE\" scan db | od -An -tx1 -N9 | tr -d ' '").prints("00ff203d3d3e200a80\n");
    varve.shell("\"$VARVE\" put db \"$(printf '\\377')\" v").failsWith(2, "KEY", "--hex");
  }

  @Test
  void commandsThatReadCreateNothing() throws Exception {
    Files.createDirectory(folder.resolve("empty"));
    varve.run("get", "absent", "k").failsWith(2, "no store", "absent");
    varve.run("verify", "absent").failsWith(2, "no store", "absent");
    varve.run("scan", "empty").failsWith(2, "empty");
    varve.run("stats", "empty").failsWith(2, "empty");
    varve.run("salvage", "empty", "absent").failsWith(2, "empty");
    assertThat(folder.resolve("absent")).doesNotExist();
    assertThat(folder.resolve("empty")).isEmptyDirectory();

    varve.run("put", "db", "k", "v").prints("");
    varve.run("scan", "db", "--keyspace", "typo").failsWith(2, "typo", "default");
    assertThat(varve.run("stats", "db").succeeds()).startsWith("keyspaces: default\n");
    assertThat(varve.run("stats", "db", "--keyspace", "default").succeeds()).contains("default");
    varve.run("verify", "db", "--keyspace", "absent").failsWith(2, "no keyspace 'absent'");
  }

  @Test
  void aSecondWriterIsRefused() throws Exception {
    try (Store _ = Store.open(folder.resolve("db"))) {
      varve.run("put", "db", "k", "v").failsWith(4, "db");
      varve.run("compact", "db").failsWith(4, "already open");
    }
  }

  @Test
  void commandsThatReadShareAStoreAndChangeNoFile() throws Exception {
    varve.run("put", "db", "k", "v").prints("");
    String before = varve.shell("cksum db/*").succeeds();

    try (Store _ = Store.open(folder.resolve("db"), Options.defaults().readOnly())) {
      varve.run("get", "db", "k").prints("v\n");
      varve.run("scan", "db").prints("k ==> v\n");
      varve.run("stats", "db").succeeds();
      varve.run("verify", "db").prints("ok\n");
    }

    varve.shell("cksum db/*").prints(before);
  }

  @Test
  void onlyBuiltInMergersAreFound() throws Exception {
    Merger custom =
        new Merger() {
          @Override
          public String name() {
            return "latest";
          }

          @Override
          public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
            return operands.getLast();
          }
        };
    Options options =
        Options.defaults()
            .withKeyspace("default", KeyspaceOptions.defaults().withMerger(Merger.append()))
            .withKeyspace("custom", KeyspaceOptions.defaults().withMerger(custom));
    try (Store store = Store.open(folder.resolve("db"), options)) {
      for (byte operand : new byte[] {'a', 'b'}) {
        store.keyspace("default").merge(new byte[] {'k'}, new byte[] {operand});
        store.keyspace("custom").merge(new byte[] {'k'}, new byte[] {operand});
        store.flush();
      }
    }

    varve.run("get", "db", "k").prints("ab\n");
    varve.run("get", "db", "k", "--keyspace", "custom").failsWith(4, "merger latest");
    varve.run("verify", "db").prints("ok\n");
  }

  @Test
  void damageIsNamed() throws Exception {
    loadManyRows();
    Path table;
    try (Stream<Path> files = Files.list(folder.resolve("db"))) {
      table =
          files
              .filter(file -> file.toString().endsWith(".table"))
              .max(Comparator.comparingLong(file -> file.toFile().length()))
              .orElseThrow();
    }
    byte[] bytes = Files.readAllBytes(table);
    bytes[bytes.length / 3] ^= 1;
    Files.write(table, bytes);

    varve.run("verify", "db").failsWith(3, table.getFileName().toString());
    assertThat(varve.run("scan", "db").exitCode()).isEqualTo(3);
  }

  @Test
  void aClosedPipeEndsQuietlyButAFullDiskDoesNot() throws Exception {
    loadManyRows();
    varve.shell("\"$VARVE\" scan db | head -n 1").prints("key0 ==> value0\n");
    if (Files.exists(Path.of("/dev/full"))) {
      varve.shell("\"$VARVE\" scan db > /dev/full").failsWith(4, "No space");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          frobnicate                        | frobnicate
          put db k                          | VALUE
          scan db --sideways                | --sideways
          scan db --limit 1.5               | whole number
          put db --hex 0xF 00               | hexadecimal
          put db k v --keyspace=            | --keyspace must
          load db --keyspace=               | --keyspace must
          put db k v --memory 1MiB          | --memory:
          compact db --min-separated-size 4 | --min-separated-size:
          put file k v                      | file is not a folder
          put file/db k v                   | file is not a folder
          put . k v                         | not a Varve store
          load .                            | not a Varve store
          inspect absent                    | absent: no such file
          bench --keys-from absent          | absent: no such file
          bench --dir file                  | file is not a folder
          """)
  void badArgumentsGetOneLine(String arguments, String cause) throws Exception {
    Files.writeString(folder.resolve("file"), "mine");
    varve.run(arguments.split(" ")).failsWith(2, cause);
    assertThat(folder.resolve("db")).doesNotExist();
    assertThat(folder.resolve("file")).hasContent("mine");
  }

  @Test
  void aKeyThatIsTooLongCreatesNoStore() throws Exception {
    varve.run("put", "db", "k".repeat(65_537), "v").failsWith(2, "KEY", "64 KiB");
    assertThat(folder.resolve("db")).doesNotExist();
  }

  @Test
  void aStoreThatHasLostItsManifestIsDamagedAndNotAbsent() throws Exception {
    varve.run("put", "db", "k", "v").prints("");
    Files.delete(folder.resolve("db/varve.manifest"));

    varve.run("get", "db", "k").failsWith(3, "varve.manifest");
  }

  private void loadManyRows() throws IOException, InterruptedException {
    Files.write(
        folder.resolve("rows.csv"),
        IntStream.range(0, 20_000).mapToObj(row -> "key" + row + ",value" + row).toList());
    varve.run("load", "db", "rows.csv").succeeds();
  }
}
