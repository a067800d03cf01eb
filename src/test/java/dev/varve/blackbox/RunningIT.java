package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operating page, with the small archive, beside a writer. */
class RunningIT {
  private static final Path SMALL = Cli.CHECKOUT.resolve("cli/target/varve-small");
  private static final Options SERVICE =
      Options.defaults()
          .withChangeRetention(1L << 30)
          .withTuning(Tuning.defaults().withWriteBufferBytes(256 << 10));

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void setUp() {
    cli =
        new Cli(folder, List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"))
            .with("VARVE", SMALL.resolve("bin/varve").toString());
  }

  @Test
  void everyCommandThatReadsWorksOnALiveStore() throws Exception {
    AtomicBoolean stops = new AtomicBoolean();
    try (Store store = Store.open(folder.resolve("data"), SERVICE)) {
      store
          .keyspace("users", KeyspaceOptions.parse("compression=zstd"))
          .put(bytes("ada"), bytes("1815"));
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                for (long row = 0; !stops.get(); row++) {
                  store.keyspace("events").put(bytes("k" + row % 5000), bytes("v".repeat(100)));
                  LockSupport.parkNanos(10_000);
                }
              },
              Thread::startVirtualThread);
      try {
        varve("get data --keyspace users ada").prints("1815\n");
        varve("scan data --keyspace users").prints("ada ==> 1815\n");
        varve("tail data --after 0 --keyspace users").prints("1 put users \"ada\" ==> \"1815\"\n");
        assertThat(varve("stats data").succeeds()).contains("compression=zstd", "attention");
        assertThat(varve("verify data").succeeds()).isEqualTo("ok\n");
        assertThat(varve("salvage data rescued").succeeds())
            .contains("1 key in users", "nothing is lost");
        varve("checkpoint data copy").succeeds();
        for (int backup = 0; backup < 3; backup++) {
          varve("backup take data repo").succeeds();
        }
        varve("put data k v").failsWith(4, "already open");
        cli.shell("echo a,b | \"$VARVE\" load data").failsWith(4, "already open");
      } finally {
        stops.set(true);
        writer.join();
      }
    }

    varve("backup restore repo 1 first").succeeds();
    varve("put first --keyspace users ada 1852").prints("");
    assertThat(varve("backup take first repo --json").succeeds()).contains("\"id\":4");
    varve("backup prune repo --keep 2 --json").prints("{\"deleted\":[1,2],\"kept\":[3,4]}\n");
    varve("backup verify repo").prints("3: ok\n4: ok\n");
    assertThat(varve("backup list repo").succeeds()).hasLineCount(3);
    for (String id : List.of("3", "latest")) {
      varve("backup restore repo " + id + " again-" + id).succeeds();
      varve("verify again-" + id).prints("ok\n");
      varve("get again-" + id + " --keyspace users ada")
          .prints(id.equals("3") ? "1815\n" : "1852\n");
    }
  }

  @Test
  void tailFollowsAcrossARestartUntilItsReaderHasEnough() throws Exception {
    Store.open(folder.resolve("data"), SERVICE).close();
    Process tail = cli.command("tail", "data", "--follow", "--json").start();
    try (BufferedReader lines = tail.inputReader(UTF_8)) {
      varve("put data ada 1815").prints("");
      varve("delete-range data a b").prints("");

      assertThat(lines.readLine())
          .isEqualTo(
              "{\"sequence\":1,\"kind\":\"put\",\"keyspace\":\"default\",\"key\":\"ada\",\"value\":\"1815\",\"last\":true}");
      assertThat(lines.readLine())
          .contains("\"kind\":\"delete-range\"", "\"from\":\"a\",\"until\":\"b\"");
      lines.close();
      varve("put data alan 1912").prints("");
      assertThat(tail.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(tail.exitValue()).isEqualTo(141);
    } finally {
      tail.destroy();
    }
  }

  @Test
  void compactAndLoadKeepTheRecordedOptions() throws Exception {
    varve("put data ada 1815").prints("");
    varve("compact data --compression zstd").succeeds();

    cli.shell("echo alan,1912 | \"$VARVE\" load data").succeeds();
    assertThat(codecs()).containsExactly("zstd", "zstd");
    varve("compact data").succeeds();
    assertThat(codecs()).containsExactly("zstd");
  }

  /** A pipe in the place of a file holds the command inside the first backup. */
  @Test
  void verifySkipsABackupThatIsPrunedMeanwhile() throws Exception {
    for (String year : List.of("1815", "1852")) {
      varve("put data ada " + year).prints("");
      varve("backup take data repo").succeeds();
    }
    cli.shell(
            """
            first=$(echo repo/backups/000001-*.backup)
            mv "$first" saved && mkfifo "$first"
            "$VARVE" backup verify repo &
            { rm "$first"; cat saved; } > "$first"
            wait $!
            """)
        .prints("2: ok\n");
  }

  @Test
  void mistakesAreNamed() throws Exception {
    varve("put data ada 1815").prints("");
    varve("compact data").succeeds();
    varve("backup take data repo").succeeds();

    varve("backup take data data/inside").failsWith(2, "inside");
    varve("backup verify data").failsWith(2, "no backups");
    varve("backup list typo").failsWith(2, "no such folder");
    varve("backup restore repo 9 new").failsWith(2, "no backup '9'");
    varve("backup restore repo 1 data").failsWith(2, "not empty");
    varve("backup prune repo --keep 0").failsWith(2, "--keep");
    varve("tail data --after 0").failsWith(4, "lost", "withChangeRetention");
    varve("tail data --after 7").failsWith(2, "its last is 1");
    cli.shell("for file in repo/files/*; do echo >> \"$file\"; done").succeeds();
    assertThat(varve("backup verify repo").exitCode()).isEqualTo(3);
    varve("backup restore repo 1 new").failsWith(3, "damaged");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void theArchiveIsSmallAndSaysWhereTheRestIs() throws Exception {
    try (Stream<Path> files = Files.walk(SMALL)) {
      assertThat(files.mapToLong(file -> file.toFile().length()).sum()).isLessThan(12_000_000);
    }
    assertThat(varve("--help").succeeds()).contains("backup", "tail").doesNotContain("db_bench");
    assertThat(varve("completion").succeeds()).contains("--follow");
    for (String command : List.of("bench", "db_bench", "import rocksdb a b", "plan --help")) {
      varve(command).failsWith(4, "full distribution");
    }
  }

  private List<String> codecs() throws Exception {
    return cli.shell(
            "for table in data/*.table; do \"$VARVE\" inspect \"$table\"; done | sed -n 's/^summary.* codec=\\([a-z0-9]*\\).*/\\1/p'")
        .succeeds()
        .lines()
        .toList();
  }

  private Cli.Result varve(String arguments) throws Exception {
    return cli.shell("exec \"$VARVE\" " + arguments);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
