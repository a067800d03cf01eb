package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.BulkWriter;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.tools.FileTools;
import dev.varve.internal.tools.Item;
import dev.varve.internal.tools.SalvageReport;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TinyStores;
import dev.varve.testing.Variety;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Outside the ranges that it reports, a salvaged store has what the sound one had. */
@TinyStores
class SalvageTest {
  private static final int KEYS = 300;
  private static final String MERGED = "merged";

  @AutoClose private final Workbench workbench = new Workbench();

  private SimulatedFileSystem sound;
  private Map<String, Map<Long, Entry>> expected;

  @Test
  void aSoundStoreIsCopiedExactly() {
    Crowd.forEachSeed(
        12,
        0.005,
        seed -> {
          grow(new SplittableRandom(seed));
          Rescue rescue = new Rescue(workbench, sound.copy());
          assertThat(rescue.report.damage()).isEmpty();
          assertThat(rescue.report.doubts()).isEmpty();
          assertThat(rescue.rows).isEqualTo(expected);
        });
  }

  @Test
  void anyDamageCostsOnlyWhatIsReported() {
    Set<SalvageReport.Fate> fates = EnumSet.noneOf(SalvageReport.Fate.class);
    Crowd.forEachSeed(
        6,
        0.01,
        seed -> {
          RandomGenerator random = new SplittableRandom(seed);
          grow(random);
          List<Path> files = filesNamed("").stream().filter(it -> length(it) > 0).toList();
          for (int trial = 0; trial < 25; trial++) {
            Path file = files.get(random.nextInt(files.size()));
            int at = random.nextInt(length(file));
            Damage damage =
                switch (random.nextInt(6)) {
                  case 0 -> Damage.delete(file);
                  case 1 -> Damage.truncate(file, at);
                  case 2 -> Damage.zero(file, at, Math.min(length(file), at + 512));
                  default -> Damage.flip(file, at, random.nextInt(Byte.SIZE));
                };
            rescue(damage).report.doubts().forEach(doubt -> fates.add(doubt.fate()));
          }
        });
    assertThat(fates).contains(SalvageReport.Fate.POSSIBLY_STALE);
  }

  @Test
  void aDamagedBlockCostsItsOwnRowsAlone() {
    Path table = oneTable();
    Pieces.Piece block =
        new Pieces(table, sound.disk().read(table)).frames(Pieces.DATA_FRAME).get(5);

    Rescue rescue = rescue(Damage.flip(table, block.offset() + 20, 0));

    SalvageReport.Doubt doubt = rescue.report.doubts().getFirst();
    assertThat(rescue.report.doubts()).hasSize(1);
    assertThat(doubt.fate()).isEqualTo(SalvageReport.Fate.LOST);
    assertThat(rescue.report.damage())
        .singleElement()
        .asString()
        .contains("offset " + block.offset());
    assertThat(rescue.rows.get(Rescue.WITHOUT_MERGER).keySet())
        .hasSizeBetween(KEYS - 10, KEYS - 1)
        .noneMatch(key -> doubt.keys().contains(Key.of(Rows.key(key))));
  }

  @Test
  void aDamagedIndexHeaderOrSummaryCostsNoRow() {
    Path table = oneTable();
    Pieces pieces = new Pieces(table, sound.disk().read(table));
    int index = pieces.frames(Pieces.INDEX_FRAME).getFirst().offset();
    int summary = pieces.frames(Pieces.CHUNK_FRAME).getLast().offset();
    for (int offset : List.of(3, index + 20, summary + 20, length(table) - 1)) {
      Rescue rescue = rescue(Damage.flip(table, offset, 0));
      assertThat(rescue.report.damage()).isNotEmpty();
      assertThat(rescue.report.doubts()).isEmpty();
    }
  }

  @Test
  void aPageThatTheDeviceCannotReadCostsItsOwnRowsAlone() {
    Rescue rescue = check(new Rescue(workbench, failingSecondPageOf(oneTable())));

    assertThat(rescue.rows.get(Rescue.WITHOUT_MERGER)).hasSizeBetween(KEYS * 2 / 3, KEYS - 1);
  }

  @Test
  void withoutAManifestTablesAndLogsStillFindTheirKeyspaces() {
    Specimen specimen = new Specimen(workbench, Specimen.Ending.CLOSED);
    SimulatedFileSystem files = specimen.copy();
    files.disk().delete(specimen.files(".manifest").getFirst());

    Rescue rescue = new Rescue(workbench, files);

    assertThat(rescue.report.doubts())
        .extracting(SalvageReport.Doubt::keys)
        .containsOnly(KeyRange.ALL);
    assertThat(rescue.rows).containsOnlyKeys(Workbench.KEYSPACES);
    rescue.rows.forEach((name, rows) -> {
      Map<Long, byte[]> written = specimen.rowsAfter(specimen.batches(), name);
      assertThat(rows).containsOnlyKeys(written.keySet());
      rows.forEach((key, row) -> assertThat(row.value()).isEqualTo(written.get(key)));
    });
  }

  @Test
  void writesBeyondDamageToALogAreKept() {
    Specimen specimen = new Specimen(workbench, Specimen.Ending.CLOSED);
    SimulatedFileSystem files = specimen.copy();
    Path log = specimen.files(".log").getFirst();
    files.disk().flipBit(log, new Pieces(log, specimen.read(log)).all().get(1).offset() + 20, 0);

    Rescue rescue = new Rescue(workbench, files);

    assertThat(rescue.report.doubts()).hasSameSizeAs(Workbench.KEYSPACES);
    Entry counter = rescue.rows.get(Workbench.KEYSPACES.getFirst()).get(Specimen.COUNTER);
    assertThat(Rows.versionOf(Specimen.COUNTER, counter.value())).isEqualTo(specimen.batches());
  }

  @Test
  void anUnreadablePageOfALogCostsOnlyItsRecordsButAllIsNotWellWithoutAnyHeader() {
    sound = new SimulatedFileSystem(1);
    try (Store store = workbench.open(sound, Workbench.DIRECTORY, Options.defaults())) {
      for (long key = 0; key < KEYS; key++) {
        store.keyspace(Rescue.WITHOUT_MERGER).put(Rows.key(key), Rows.value(key, 0, 100));
      }
    }
    Path log = filesNamed(".log").getFirst();
    Rescue rescue = new Rescue(workbench, failingSecondPageOf(log));
    assertThat(rescue.rows.get(Rescue.WITHOUT_MERGER)).hasSizeBetween(KEYS - 40, KEYS - 1);

    sound.disk().flipBit(log, 12, 0);
    sound.disk().delete(filesNamed(".manifest").getFirst());
    SalvageReport report = new Rescue(workbench, sound).report;
    assertThat(report.mayLackKeyspaces()).isTrue();
    assertThat(report.damage()).anyMatch(line -> line.contains(log.toString()));
  }

  @Test
  void aFailureLeavesNoTarget() {
    oneTable();
    for (int failures = 0; ; failures++) {
      SimulatedFileSystem files = sound.copy();
      AtomicInteger left = new AtomicInteger(failures);
      files.setInterceptor(it ->
          it.kind() == Operation.Kind.WRITE && left.getAndDecrement() == 0
              ? Interceptor.Outcome.NO_SPACE
              : Interceptor.Outcome.PROCEED);
      Throwable failure =
          catchThrowable(() -> workbench.tools(files).salvage(Workbench.DIRECTORY, Rescue.TARGET));
      files.assertClean();
      if (failure == null) {
        assertThat(failures).isGreaterThan(1);
        return;
      }
      assertThat(failure).isInstanceOf(DiskFullException.class);
      assertThat(files.disk().files()).noneMatch(file -> file.startsWith(Rescue.TARGET));
    }
  }

  @Test
  void aStoreInUseAndATargetWithFilesAreRefused() {
    oneTable();
    FileTools tools = workbench.tools(sound);
    assertThatThrownBy(() -> tools.salvage(Workbench.DIRECTORY, Workbench.DIRECTORY))
        .hasMessageContaining("not an empty directory");
    try (Store _ = workbench.open(sound, Workbench.DIRECTORY, Options.defaults())) {
      assertThatThrownBy(() -> tools.salvage(Workbench.DIRECTORY, Rescue.TARGET))
          .isInstanceOf(StoreLockedException.class);
    }
  }

  @Test
  void inspectionFindsEveryFlippedBit() {
    Specimen specimen = new Specimen(workbench, Specimen.Ending.CLOSED);
    for (Path file : specimen.files("")) {
      int length = Specimen.contentLength(specimen.read(file));
      if (length > 0) {
        assertThat(inspect(specimen.copy(), file)).doesNotContain(Item.DAMAGE, "torn-tail");
      }
      for (int at = Long.BYTES; at < length; at += 13) {
        SimulatedFileSystem files = specimen.copy();
        files.disk().flipBit(file, at, at % Byte.SIZE);
        assertThat(inspect(files, file))
            .as("%s at %d", file, at)
            .containsAnyOf(Item.DAMAGE, "torn-tail");
      }
    }
  }

  private SimulatedFileSystem failingSecondPageOf(Path file) {
    SimulatedFileSystem files = sound.copy();
    files.setInterceptor(it ->
        it.kind() == Operation.Kind.READ
                && it.path().equals(file)
                && it.position() < 8192
                && it.position() + it.bytes() > 4096
            ? Interceptor.Outcome.FAIL_BEFORE
            : Interceptor.Outcome.PROCEED);
    return files;
  }

  private List<String> inspect(SimulatedFileSystem files, Path file) {
    List<String> types = new ArrayList<>();
    workbench.tools(files).inspect(file, true, item -> types.add(item.type()));
    files.assertClean();
    return types;
  }

  private Rescue rescue(Damage damage) {
    SimulatedFileSystem files = sound.copy();
    damage.action().accept(files.disk());
    try {
      return check(new Rescue(workbench, files));
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(damage + ": " + e, e);
    }
  }

  /** Without the manifest, a keyspace that is only in the logs has lost its name. */
  private Rescue check(Rescue rescue) {
    expected.forEach((keyspace, rows) -> {
      for (long key = 0; key < KEYS; key++) {
        rescue.check(keyspace, key, rows.containsKey(key) ? rows.get(key).value() : null);
      }
    });
    return rescue;
  }

  private Path oneTable() {
    sound = new SimulatedFileSystem(1);
    Options options = Options.defaults().withTuning(Tuning.defaults().withBlockBytes(512));
    try (Store store = workbench.open(sound, Workbench.DIRECTORY, options)) {
      for (long key = 0; key < KEYS; key++) {
        store.keyspace(Rescue.WITHOUT_MERGER).put(Rows.key(key), Rows.value(key, 0, 200));
      }
      store.flush();
      expected = Rescue.rowsOf(store);
    }
    return filesNamed(".table").getFirst();
  }

  /** Makes a store of several levels, with every kind of write in its tables and its log. */
  private void grow(RandomGenerator random) {
    Variety variety = new Variety(random);
    Tuning tiny =
        Tuning.defaults().withBlockBytes(256).withWriteBufferBytes(16 << 10).withTableBytes(4096);
    Instant now = Instant.parse("2001-01-01T00:00:00Z");
    Options options =
        Options.defaults()
            .withClock(InstantSource.fixed(now))
            .withTuning(variety.vary(tiny))
            .withKeyspace(Rescue.WITHOUT_MERGER, variety.keyspace(32, 60))
            .withKeyspace(MERGED, variety.keyspace(32, 60).withMerger(Merger.append()));
    sound = new SimulatedFileSystem(random.nextLong());
    try (Store store = workbench.open(sound, Workbench.DIRECTORY, options)) {
      Keyspace merged = store.keyspace(MERGED);
      Keyspace simple = store.keyspace(Rescue.WITHOUT_MERGER);
      Snapshot held = store.snapshot();
      for (int step = 0; step < 1200; step++) {
        Keyspace keyspace = random.nextBoolean() ? merged : simple;
        long number = random.nextLong(KEYS);
        byte[] key = Rows.key(number);
        byte[] value = Rows.value(number, step, step % 400 == 7 ? 33 << 10 : random.nextInt(80));
        int choice = random.nextInt(200);
        if (choice == 0) {
          ingest(keyspace, number, step);
        } else if (choice == 1) {
          held.close();
          held = store.snapshot();
        } else if (choice < 5) {
          keyspace.deleteRange(Range.between(key, Rows.key(number + random.nextInt(20))));
        } else if (choice < 30) {
          keyspace.delete(key);
        } else if (choice < 50) {
          keyspace.put(key, value, now.plusSeconds(random.nextInt(-1, 3)));
        } else if (choice < 80) {
          merged.merge(key, value, now.plusSeconds(random.nextInt(5)));
        } else {
          keyspace.put(key, value);
        }
      }
      held.close();
      expected = Rescue.rowsOf(store);
    }
  }

  private void ingest(Keyspace keyspace, long first, int version) {
    try (BulkWriter writer =
        workbench.bulkWriter(sound, Path.of("/bulk" + version), keyspace.name())) {
      for (long key = first; key < Math.min(KEYS, first + 10); key++) {
        writer.put(Rows.key(key), Rows.value(key, version, 0));
      }
      keyspace.ingest(writer.finish());
    }
  }

  private List<Path> filesNamed(String ending) {
    return sound.disk().files().stream()
        .filter(file -> file.startsWith(Workbench.DIRECTORY) && file.toString().endsWith(ending))
        .toList();
  }

  private int length(Path file) {
    return Specimen.contentLength(sound.disk().read(file));
  }
}
