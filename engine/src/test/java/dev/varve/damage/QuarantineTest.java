package dev.varve.damage;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Table;
import dev.varve.internal.version.Tree;
import dev.varve.observe.DamagedRange;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damage fails the reads of its own range, and nothing else, until newer writes hide it. */
@TinyStores
class QuarantineTest {
  private static final int KEYS = 600;

  private final NavigableMap<Long, Long> model = new TreeMap<>();
  private Workbench workbench;
  private SimulatedFileSystem files;
  private Options options;
  private Store store;
  private Keyspace rows;
  private long version;

  @AfterEach
  void close() {
    store.close();
    workbench.close();
  }

  @Test
  void allElseIsReadWrittenAndCompactedWhereverTheDamageIs() {
    Set<String> endings = new TreeSet<>();
    Seeds.forEach(40, 0.03, seed -> endings.add(live(new Random(seed))));
    assertThat(
            Seeds.isReplay() || endings.containsAll(List.of("repaired", "overwritten", "deleted")))
        .as("%s", endings)
        .isTrue();
  }

  @Test
  void statsNameTheFileAndTheKeysThatFail() {
    Path file = damageTheLastLevel();
    List<Long> failing = failingKeys();
    store.awaitCompaction();

    assertThat(failing).hasSizeBetween(1, 10);
    assertThat(store.stats().damage()).hasSize(1);
    DamagedRange damage = store.stats().damage().getFirst();
    assertThat(List.of(damage.file(), damage.keyspace())).containsExactly(file, "rows");
    assertThat(model.keySet().stream().filter(it -> isIn(damage, it)))
        .containsExactlyElementsOf(failing);
    assertThat(store.stats().toString()).contains(file.toString());
    assertThat(store.stats().failure()).get().isInstanceOf(CorruptionException.class);
    assertThatThrownBy(() -> rows.compact(Range.all()))
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining(file.toString());
    rows.compact(Range.until(key(1)));
  }

  @Test
  void anOverwriteThatMissesOneRowClearsNothingHoweverManyNewKeysItHas() {
    damageTheLastLevel();
    List<Long> failing = failingKeys();
    failing.subList(1, failing.size()).forEach(this::put);
    for (int suffix = 0; suffix < 200; suffix++) {
      rows.put(
          ByteBuffer.allocate(9).putLong(failing.getFirst()).put((byte) suffix).array(),
          new byte[0]);
      store.flush();
      store.awaitCompaction();
    }
    assertThat(failingKeys()).containsExactly(failing.getFirst());
    assertThat(store.stats().damage()).hasSize(1);
  }

  @Test
  void aSnapshotThatCanSeeTheLostRowsKeepsTheTable() {
    damageTheLastLevel();
    List<Long> failing = failingKeys();
    try (Snapshot before = store.snapshot()) {
      failing.forEach(this::put);
      store.flush();
      store.awaitCompaction();
      assertThatThrownBy(() -> before.view(rows).get(key(failing.getFirst())))
          .isInstanceOf(CorruptionException.class);
    }
    store.awaitCompaction();
    assertSound();
  }

  @Test
  void anIdleStoreIsClearedWithoutAFlush() {
    damageTheLastLevel();
    List<Long> failing = failingKeys();
    store.awaitCompaction();
    failing.forEach(this::put);
    workbench.pass(Duration.ofSeconds(4));
    assertSound();
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false"})
  void aFileThatIsPutBackLeavesTheQuarantine(boolean reopens, boolean isRenamed) {
    Path file = damageTheLastLevel();
    assertThat(failingKeys()).isNotEmpty();
    store.awaitCompaction();
    if (isRenamed) {
      byte[] content = files.disk().read(file);
      files.disk().delete(file);
      files.disk().write(file, content);
    }
    files.disk().flipBit(file, 1000, 0);
    if (reopens) {
      open();
    } else {
      store.verify();
    }
    store.awaitCompaction();
    assertSound();
  }

  @Test
  void verifyNamesEveryDamagedFile() {
    Path one = damageTheLastLevel();
    Path other = Seams.engine(store).views.current().tables().all().getFirst().path();
    files.disk().flipBit(other, 1000, 0);
    assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
    assertThat(store.stats().damage()).extracting(DamagedRange::file).containsOnly(one, other);
  }

  @Test
  void aTableWhoseRowsHaveAllExpiredIsDropped() {
    create("leveled", KeyspaceOptions.defaults(), 1);
    Instant[] now = {Instant.now()};
    options = options.withClock(() -> now[0]);
    open();
    LongStream.range(0, KEYS)
        .forEach(it -> rows.put(key(it), value(it, 1, 100), now[0].plusSeconds(20 + it % 7)));
    rows.compact(Range.all());
    files
        .disk()
        .flipBit(Seams.engine(store).views.current().tables().all().getFirst().path(), 1000, 0);
    assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
    for (int second = 0; second < 90; second++) {
      now[0] = now[0].plusSeconds(1);
      workbench.pass(Duration.ofSeconds(1));
    }
    assertSound();
  }

  @Test
  void spaceAmplificationShowsWhatIsDeadInQuarantine() {
    Path file = damageTheLastLevel();
    long lost = failingKeys().getFirst();
    rows.deleteRange(Range.until(key(lost)));
    rows.deleteRange(Range.from(key(lost + 1)));
    store.flush();
    store.awaitCompaction();
    assertThat(store.stats().damage()).extracting(DamagedRange::file).containsExactly(file);
    assertThat(store.stats().spaceAmplification()).isGreaterThan(3);
  }

  @Test
  void theQuarantineOutlastsAReopen() {
    Path file = damageTheLastLevel();
    assertThat(failingKeys()).isNotEmpty();
    store.awaitCompaction();
    open();
    store.awaitCompaction();
    assertThat(store.stats().damage()).extracting(DamagedRange::file).containsExactly(file);
  }

  @Test
  void aKeyspaceWhoseFilesCannotBeReadHoldsBackNoOther() {
    create("leveled", KeyspaceOptions.defaults(), 1);
    Keyspace other = store.keyspace("other");
    LongStream.range(0, 50).forEach(number -> other.put(key(number), value(number, 1, 100)));
    other.compact(Range.all());
    other.deleteRange(Range.between(key(1), key(2)));
    store.flush();
    Set<Path> unreadable =
        Seams.engine(store).views.current().tables().files().stream()
            .map(LiveFile::path)
            .collect(Collectors.toSet());
    store.close();
    files.setInterceptor(it ->
        it.kind() == Operation.Kind.READ && unreadable.contains(it.path())
            ? Interceptor.Outcome.FAIL_BEFORE
            : Interceptor.Outcome.PROCEED);
    open();
    work(new Random(1), 10 * KEYS, new TreeSet<>(), true);
    rows.compact(Range.all());
    assertThat(store.stats().compactionDebtBytes()).isZero();
    assertThat(store.stats().failure()).isPresent();

    files.setInterceptor(_ -> Interceptor.Outcome.PROCEED);
    store.awaitCompaction();
    assertSound();
  }

  @Test
  void aDamagedBlobFileStaysUntilItsValuesAreDead() {
    Random random = new Random(1);
    create("leveled", KeyspaceOptions.defaults().withValueSeparation(50), 1);
    LongStream.range(0, KEYS).forEach(this::put);
    rows.compact(Range.all());
    Path file = Seams.engine(store).views.current().tables().blobs().getFirst().path();
    files.disk().flipBit(file, 100, 0);
    for (int i = 0; i < 5 * KEYS; i++) {
      put(2L + random.nextInt(KEYS - 2));
    }
    rows.compact(Range.all());
    store.awaitCompaction();
    assertThat(store.stats().damage()).singleElement().matches(it -> it.file().equals(file));
    assertThat(failingKeys()).hasSize(1);

    LongStream.range(0, KEYS).forEach(this::put);
    rows.compact(Range.all());
    store.awaitCompaction();
    assertSound();
  }

  /** Returns how the damage ended. */
  private String live(Random random) {
    create(
        List.of("leveled", "T2,T3,L2", "T3,L2+,L2").get(random.nextInt(3)),
        KeyspaceOptions.defaults(),
        1 + random.nextInt(3));
    Set<Long> written = new TreeSet<>();
    work(random, 3 * KEYS, written, true);
    store.flush();
    List<Table> tables = Seams.engine(store).views.current().tables().all();
    Table victim = tables.get(random.nextInt(tables.size()));
    files.disk().flipBit(victim.path(), random.nextLong(victim.info().fileBytes()), 0);
    boolean deletesRanges = random.nextBoolean();
    open();
    for (int round = 0; round < 4; round++) {
      work(random, KEYS / 3, written, deletesRanges);
      assertThat(failingKeys()).allMatch(it -> victim.info().range().contains(Key.of(key(it))));
      if (random.nextInt(3) == 0) {
        open();
      }
    }
    var _ = catchThrowable(store::verify); // No read may have met the damage.
    store.awaitCompaction();
    assertThat(store.stats().levels())
        .allMatch(level -> level.runs() <= 4 || level.level() == Tree.QUARANTINE);

    List<DamagedRange> damage = store.stats().damage();
    assertThat(failingKeys())
        .as("%s", damage)
        .allMatch(key -> damage.stream().anyMatch(it -> isIn(it, key)));
    // Without its summary a table cannot tell which keys it had.
    boolean deletes =
        deletesRanges
            || damage.stream()
                .anyMatch(it -> Key.of(it.start()).equals(victim.info().range().start()));
    for (DamagedRange range : damage) {
      if (deletes) {
        rows.deleteRange(Range.between(range.start(), range.limit().orElse(key(KEYS))));
        model.keySet().removeIf(it -> isIn(range, it));
      } else {
        written.stream().filter(it -> isIn(range, it)).forEach(this::put);
      }
    }
    store.flush();
    store.awaitCompaction();
    assertSound();
    return damage.isEmpty() ? "repaired" : deletes ? "deleted" : "overwritten";
  }

  private void work(Random random, int writes, Set<Long> written, boolean deletesRanges) {
    for (int i = 0; i < writes; i++) {
      long number = random.nextInt(KEYS);
      written.add(number);
      if (deletesRanges && random.nextInt(200) == 0) {
        rows.deleteRange(Range.between(key(number), key(number + 3)));
        model.subMap(number, number + 3).clear();
      } else if (random.nextInt(10) == 0) {
        rows.delete(key(number));
        model.remove(number);
      } else {
        put(number);
      }
      workbench.step(random.nextInt(2));
    }
  }

  private Path damageTheLastLevel() {
    create("leveled", KeyspaceOptions.defaults(), 1);
    LongStream.range(0, KEYS).forEach(this::put);
    rows.compact(Range.all());
    store.awaitCompaction();
    List<Table> tables = Seams.engine(store).views.current().tables().all();
    Path file = tables.get(tables.size() / 2).path();
    files.disk().flipBit(file, 1000, 0);
    open();
    return file;
  }

  /** All other keys must read as the model has them. */
  private List<Long> failingKeys() {
    List<Long> failing = new ArrayList<>();
    for (long number = 0; number < KEYS; number++) {
      try {
        byte[] found = rows.get(key(number));
        assertThat(found == null ? null : Rows.versionOf(number, found))
            .isEqualTo(model.get(number));
      } catch (CorruptionException e) {
        failing.add(number);
      }
    }
    return failing;
  }

  private void assertSound() {
    assertThat(store.stats().damage()).isEmpty();
    assertThat(store.stats().failure()).isEmpty();
    assertThat(store.stats().levels()).noneMatch(level -> level.level() == Tree.QUARANTINE);
    store.verify();
    assertThat(Rows.versions(rows)).isEqualTo(model);
  }

  private static boolean isIn(DamagedRange range, long number) {
    return Arrays.compareUnsigned(key(number), range.start()) >= 0
        && range.limit().map(limit -> Arrays.compareUnsigned(key(number), limit) < 0).orElse(true);
  }

  private void put(long number) {
    rows.put(key(number), value(number, ++version, 100));
    model.put(number, version);
  }

  private void create(String layout, KeyspaceOptions keyspace, long seed) {
    if (store != null) {
      close();
    }
    workbench = new Workbench();
    files = new SimulatedFileSystem(seed);
    version = 0;
    model.clear();
    options =
        Options.defaults()
            .withTuning(
                Tuning.defaults()
                    .withWriteBufferBytes(8 << 10)
                    .withTableBytes(3 << 10)
                    .withBlockBytes(512))
            .withKeyspace("rows", keyspace.withLayout(Layout.parse(layout)));
    open();
  }

  private void open() {
    if (store != null) {
      store.close();
    }
    store = workbench.open(files, Workbench.DIRECTORY, options);
    rows = store.keyspace("rows");
  }
}
