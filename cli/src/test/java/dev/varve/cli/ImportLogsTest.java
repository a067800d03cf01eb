package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteOptions;

/** Logs that are damaged, missing or elsewhere. */
class ImportLogsTest extends ImportFixture {
  private static final String LOG = "\\d+\\.log";
  private static final String ACCEPT = "--accept-log-loss";

  @Test
  void aFlippedLengthIsRefusedUnlessTheLossIsAccepted() throws Exception {
    Map<String, String> first;
    try (RocksDB db = open(options())) {
      first = write(db, 0, 10);
      write(db, 10, 100);
    }
    Path log = files(LOG).getLast();
    byte[] bytes = Files.readAllBytes(log);
    bytes[bytes.length / 10 + 5] ^= 0x40;
    Files.write(log, bytes);

    assertRefused(log.toString(), "byte " + bytes.length / 10, ACCEPT);
    assertThat(imported(ACCEPT)).isEqualTo(first);
    assertThat(warnings).contains(log.toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "wal_compression=kNoCompression",
        "wal_compression=kZSTD",
        "recycle_log_file_num=1"
      })
  void everyKindOfLogIsReadAndNoFlippedBitInItPasses(String setting) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, String> rows;
    try (RocksDB db = open(optionsWith(setting))) {
      for (int round = 0; round < 2; round++) {
        write(db, 0, 3000);
        flush(db);
      }
      goOnWithACopy();
      assertThat(imported()).isEqualTo(rowsOf(db));
      source = Path.of(db.getName());
      write(db, 3000, 3003);
      byte[] spanningBlocks = new byte[70_000];
      random.nextBytes(spanningBlocks);
      db.put(bytes("long"), spanningBlocks);
      rows = write(db, 3003, 3005);
      goOnWithACopy(); // A close would cut off what an earlier use left in the log.
    }
    assertThat(imported()).isEqualTo(rows);
    assertThat(warnings).isEmpty();

    Path log = files(LOG).getLast();
    byte[] whole = Files.readAllBytes(log);
    assertThat(whole.length > 100_000).as("a stale tail").isEqualTo(setting.startsWith("recycle"));
    int end = text(whole).indexOf("value 03004", 70_000) + "value 03004".length();
    for (int i = 0; i < 11; i++) {
      for (int place : new int[] {i, end - 1 - i, random.nextInt(end)}) {
        byte[] damaged = whole.clone();
        damaged[place] ^= (byte) (1 << random.nextInt(8));
        Files.write(log, damaged);
        assertRefused(log.toString(), ACCEPT);
      }
    }
  }

  @Test
  void aTornTailAndAHoleOfZerosAreRefused() throws Exception {
    try (RocksDB db = open(options())) {
      write(db, 0, 2000);
    }
    Path log = files(LOG).getLast();
    byte[] whole = Files.readAllBytes(log);
    for (int length : new int[] {3, 32_768, whole.length - 1, whole.length + 100}) {
      Files.write(log, Arrays.copyOf(whole, length));
      assertRefused(log.toString(), ACCEPT);
    }
    Files.write(log, Arrays.copyOf(whole, whole.length - 1));
    assertThat(imported(ACCEPT)).hasSize(1999);

    Arrays.fill(whole, 0, 65_536, (byte) 0);
    Files.write(log, whole);
    assertRefused(log.toString(), "byte 0");
  }

  @Test
  void aManifestThatIsNotWholeIsRefused() throws Exception {
    long lastEdit;
    try (RocksDB db = open(options())) {
      write(db, 0, 10);
      lastEdit = Files.size(files("MANIFEST-.*").getLast());
      flush(db);
    }
    Path manifest = files("MANIFEST-.*").getLast();
    byte[] bytes = Files.readAllBytes(manifest);
    bytes[(int) lastEdit + 5] ^= 0x40;
    Files.write(manifest, bytes);
    assertRefused(manifest.toString(), ACCEPT);

    Files.write(manifest, Arrays.copyOf(bytes, (int) lastEdit));
    assertRefused("missing", ACCEPT);
  }

  @Test
  void eachMissingLogIsNoticed() throws Exception {
    try (RocksDB db = open(options());
        ColumnFamilyHandle unflushed = family(db, "unflushed", new ColumnFamilyOptions())) {
      for (int round = 0; round < 3; round++) {
        db.put(unflushed, bytes("k" + round), bytes("v"));
        write(db, round, round + 1);
        flush(db);
      }
    }
    assertThat(imported()).hasSize(3);
    assertThat(files(LOG)).hasSize(4);
    for (Path log : files(LOG)) {
      Path aside = Files.move(log, folder.resolve("aside"));
      assertRefused("missing", ACCEPT);
      Files.move(aside, log);
    }
    delete(LOG);
    assertRefused("no log", "--wal-dir", ACCEPT);
    assertThat(imported(ACCEPT)).hasSize(3);
  }

  @Test
  void aLogThatWasCutBetweenRecordsIsNoticedFromTheNext() throws Exception {
    for (int round = 0; round < 2; round++) {
      try (RocksDB db = open(options().setAvoidFlushDuringRecovery(true))) {
        write(db, 10 * round, 10 * round + 10);
      }
    }
    assertThat(imported()).hasSize(20);
    Path log = files(LOG).getFirst();
    Files.write(log, Arrays.copyOf(Files.readAllBytes(log), (int) Files.size(log) / 2));
    assertRefused("writes 6 to 10", ACCEPT);
  }

  @Test
  void writesThatSkippedTheLogAndWereFlushedAreNoGap() throws Exception {
    Map<String, String> rows;
    try (RocksDB db = open(options())) {
      db.put(keep(new WriteOptions()).setDisableWAL(true), bytes("unlogged"), bytes("v"));
      rows = write(db, 0, 5);
    }
    assertThat(imported()).isEqualTo(rows);
  }

  @Test
  void aSeparateFolderOfLogsIsReadForTheDatabaseAndNotForItsCheckpoint() throws Exception {
    Path logs = folder.resolve("logs");
    Path checkpoint = folder.resolve("checkpoint");
    Map<String, String> earlier;
    Map<String, String> later;
    try (RocksDB db = open(options().setWalDir(logs.toString()));
        Checkpoint checkpoints = Checkpoint.create(db)) {
      earlier = write(db, 0, 5);
      checkpoints.createCheckpoint(checkpoint.toString());
      later = write(db, 5, 10);
    }
    Files.writeString(logs.resolve("000001.log.trash"), "which an open would delete");
    assertThat(imported()).isEqualTo(later);
    assertThat(warnings).isEmpty();

    Path moved = Files.move(logs, folder.resolve("moved"));
    assertRefused("no log", logs.toString(), "--wal-dir");
    assertThat(imported("--wal-dir", moved.toString())).isEqualTo(later);
    Files.move(moved, logs);

    source = checkpoint;
    assertThat(imported()).isEqualTo(earlier);
    for (Path log : files(LOG)) {
      Files.delete(log);
    }
    // It now looks just as a restored backup does, whose logs are in the separate folder.
    assertRefused("restored backup", "--wal-dir " + logs, "--wal-dir " + checkpoint);
    assertThat(imported("--wal-dir", checkpoint.toString())).isEqualTo(earlier);
  }

  @Test
  void anOldCopyIsNotReadWithTheLogsOfItsOriginal() throws Exception {
    Options options = options().setWalDir(folder.resolve("logs").toString());
    try (RocksDB db = open(options)) {
      write(db, 0, 5);
    }
    String original = source.toString();
    goOnWithACopy();
    RocksDB.open(options, original).close();
    assertRefused("missing", ACCEPT);
  }

  @Test
  void logsInTwoPlacesNeedAChoice() throws Exception {
    try (RocksDB db = open(options().setWalDir(folder.resolve("logs").toString()))) {
      write(db, 0, 5);
    }
    Files.createFile(source.resolve("000004.log"));
    assertRefused("both", "--wal-dir");
  }

  @Test
  void aManifestThatIsAheadOfTheLastLogIsNoLoss() throws Exception {
    Map<String, String> rows;
    try (RocksDB db = open(optionsWith("optimize_manifest_for_recovery=true"))) {
      rows = write(db, 0, 5);
      flush(db);
    }
    assertThat(imported()).isEqualTo(rows);
    delete(LOG);
    assertRefused("no log");
  }

  @Test
  void aSourceThatTracksItsLogsIsHeldToTheirSizes() throws Exception {
    try (RocksDB db = open(optionsWith("track_and_verify_wals_in_manifest=true"));
        ColumnFamilyHandle unflushed = family(db, "unflushed", new ColumnFamilyOptions())) {
      db.put(unflushed, bytes("k"), bytes("v"));
      write(db, 0, 5);
      flush(db);
      db.syncWal();
    }
    Files.write(files(LOG).getFirst(), new byte[0]);
    assertRefused("WAL", ACCEPT);
    assertThat(imported(ACCEPT)).hasSize(5);
  }

  private Options optionsWith(String setting) {
    Properties properties = new Properties();
    properties.put("create_if_missing", "true;allow_fallocate=false;" + setting);
    DBOptions ofDatabase = keep(DBOptions.getDBOptionsFromProps(properties));
    return keep(new Options(ofDatabase, keep(new ColumnFamilyOptions())));
  }
}
