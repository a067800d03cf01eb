package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.options.Tuning;
import dev.varve.testing.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups, mostly into a file system with no links, locks or renames. */
class BackupTest extends Scenario {
  private final ObjectStore bucket = new ObjectStore();
  private final Backups backups = Backups.at(bucket.root());

  /** What each backup must hold, by its sequence number. */
  private final Map<Long, Map<Long, Long>> expected = new HashMap<>();

  private int restores;

  @Test
  void theSecondCopiesOnlyWhatIsNew() {
    open(withBuffersOf(256 << 10));
    fill(20_000, 100);
    store.awaitCompaction();
    Backups onDisk = Backups.at(folder.resolve("a/new/repository"));
    Backup first = take(onDisk, store);
    store.awaitCompaction();
    Backup second = take(onDisk, store);
    writeEach(200, (batch, row) -> batch.put(rows, key(20_000 + row), value(20_000 + row, 1, 100)));

    Backup third = take(onDisk, open(directory(), options.readOnly()));

    assertThat(first.addedBytes()).isEqualTo(first.bytes());
    assertThat(third.addedBytes()).isBetween(1L, third.bytes() / 20);
    assertThat(onDisk.list())
        .containsExactly(first, second, third)
        .extracting(Backup::id)
        .containsExactly(1L, 2L, 3L);
    onDisk.keepLast(1);
    checkAll(onDisk, 1);
    assertThat(Folders.sizeBytes(folder.resolve("a/new/repository/files")))
        .isEqualTo(third.bytes());
    assertThatThrownBy(() -> onDisk.verify(first))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("does not have backup 1");
  }

  @Test
  void aSlowTakeDoesNotPassForTheLatest() {
    open(options);
    fill(100, 100);
    Store reader = open(directory(), options.readOnly());
    List<Backup> quick = new ArrayList<>();

    Backup slow =
        backups
            .withProgress(_ -> {
              if (quick.isEmpty()) {
                rows.put(key(1), value(1, 2, 100));
                quick.add(backups.take(store));
              }
            })
            .take(reader);

    assertThat(backups.list()).containsExactly(slow, quick.getFirst());
    backups.keepLast(1);
    assertThat(rowsOf(backups, backups.list().getLast())).containsEntry(1L, 2L);
  }

  /** They have the same id, file numbers and sizes, and other rows. */
  @Test
  void twoHistoriesOfOneStoreShareARepository() {
    open(options);
    fill(100, 100);
    Backup origin = take(backups, store);

    for (int history = 2; history < 4; history++) {
      Path directory = folder.resolve("history" + history);
      backups.restore(origin, directory);
      Store restored = open(directory, options);
      restored.keyspace(ROWS).put(key(1), value(1, history, 100));
      Store reader = open(directory, options.readOnly());
      for (Store source : List.of(reader, restored)) {
        Backup backup = backups.take(source);
        assertThat(backup.addedBytes()).isLessThan(origin.bytes());
        assertThat(rowsOf(backups, backup)).hasSize(100).containsEntry(1L, (long) history);
      }
    }
  }

  @Test
  void aKillAtAnyPointLeavesEveryBackupWhole() {
    takeThreeThatShareFiles();
    change();
    List<ObjectStore> images = new ArrayList<>();
    bucket.hook =
        (operation, _) -> {
          if (List.of("create", "write", "delete").contains(operation)) {
            images.add(bucket.copy());
          }
        };
    take(backups, store);
    backups.keepLast(2);

    assertThat(images).hasSizeGreaterThan(10);
    for (ObjectStore image : images) {
      Backups survivor = Backups.at(image.root());
      assertThat(survivor.list()).extracting(Backup::id).contains(3L);
      survivor.list().forEach(survivor::verify);
      Backup last = take(survivor, store);
      image.age = Duration.ofDays(2);
      survivor.keepLast(1);
      checkAll(survivor, 1);
      assertThat(image.files.keySet()).filteredOn(name -> name.contains("/backups/")).hasSize(2);
      assertThat(
              image.files.tailMap("/bucket/files").values().stream()
                  .mapToLong(it -> it.length)
                  .sum())
          .isEqualTo(last.bytes());
    }
  }

  @Test
  void aDiskThatFillsAtAnyPointLeavesNothing() {
    takeThreeThatShareFiles();
    change();
    Set<String> before = Set.copyOf(bucket.files.keySet());

    for (int room = 0; backups.list().size() == 3; room++) {
      AtomicInteger left = new AtomicInteger(room);
      bucket.hook =
          (operation, _) -> {
            if (List.of("create", "write").contains(operation) && left.getAndDecrement() <= 0) {
              throw new IOException("No space left on device");
            }
          };
      try {
        take(backups, store);
        assertThat(room).isGreaterThan(4);
      } catch (DiskFullException e) {
        assertThat(bucket.files.keySet()).isEqualTo(before);
      }
    }
    checkAll(backups, 4);
  }

  /** The other call runs whole before each operation in turn. It shares no file with the first. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPruneAndATakeMayCrossAtAnyPoint(boolean pruneIsOutside) {
    takeThreeThatShareFiles();
    // Another history of the store, whose backup lets a prune delete all three.
    backups.restore(backups.list().getFirst(), folder.resolve("stranger"));
    Store stranger = open(folder.resolve("stranger"), options);
    stranger.keyspace(ROWS).put(key(1), value(1, 2, 20));
    stranger.keyspace(ROWS).compact(Range.all());
    Backup unshared = take(backups, stranger);
    assertThat(unshared.addedBytes()).isEqualTo(unshared.bytes());
    change();
    int point = 0;
    for (boolean struck = true; struck; point++) {
      ObjectStore image = bucket.copy();
      Backups shared = Backups.at(image.root());
      List<Backup> taken = new ArrayList<>();
      Runnable prune = () -> shared.keepLast(1);
      Runnable take = () -> taken.add(take(shared, store));
      AtomicInteger left = new AtomicInteger(point);
      image.hook =
          (_, _) -> {
            if (left.getAndDecrement() == 0) {
              (pruneIsOutside ? take : prune).run();
            }
          };

      (pruneIsOutside ? prune : take).run();

      struck = left.getAndSet(-1) < 0;
      assertThat(shared.list()).containsAll(taken).allSatisfy(shared::verify);
    }
    assertThat(point).isGreaterThan(15);
  }

  @Test
  void twoTakesAtOnceGetTwoIds() {
    open(options);
    change();
    AtomicBoolean once = new AtomicBoolean();
    bucket.hook =
        (operation, _) -> {
          if (operation.equals("create") && !once.getAndSet(true)) {
            take(backups, store);
          }
        };

    take(backups, store);

    assertThat(backups.list()).extracting(Backup::id).containsExactly(1L, 2L);
    checkAll(backups, 2);
  }

  @Test
  void damageToAnyByteIsFoundAndNothingIsRestored() {
    open(options);
    change();
    Backup backup = take(backups, store);
    Path target = folder.resolve("target");

    for (Map.Entry<String, byte[]> file : bucket.copy().files.entrySet()) {
      byte[] sound = file.getValue();
      for (int at = 0; at < sound.length; at++) {
        byte[] damaged = sound.clone();
        damaged[at] ^= 1;
        for (byte[] content : List.of(damaged, Arrays.copyOf(sound, at))) {
          bucket.files.put(file.getKey(), content);
          assertThatThrownBy(() -> backups.verify(backups.list().getFirst()))
              .isInstanceOf(CorruptionException.class)
              .hasMessageContaining(file.getKey());
        }
      }
      if (sound.length > 0) {
        assertThatThrownBy(() -> backups.restore(backup, target))
            .isInstanceOf(CorruptionException.class);
        assertThat(target).doesNotExist();
      }
      bucket.files.put(file.getKey(), sound);
    }
  }

  @Test
  void aDamagedTableIsNotBackedUpAndALostCopyIsMadeAgain() throws IOException {
    open(options);
    fill(1000, 100);
    take(backups, store);
    bucket.files.remove(bucket.files.lastKey());
    backups.verify(take(backups, store));
    Path table = Folders.files(directory(), ".table").getFirst();
    byte[] bytes = Files.readAllBytes(table);
    bytes[bytes.length / 2] ^= 1;
    Files.write(table, bytes);

    assertThatThrownBy(() -> Backups.at(folder.resolve("other")).take(store))
        .isInstanceOf(CorruptionException.class);
    assertThat(rowsOf(backups, backups.take(store))).as("from the sound copy").hasSize(1000);
  }

  @Test
  void aPruneKeepsTheLastBackupsOfEachStore() {
    Store quiet = open(folder.resolve("quiet"), options);
    quiet.keyspace(ROWS).put(key(1), value(1, 1, 20));
    backups.take(quiet);
    takeThreeThatShareFiles();

    backups.keepLast(2);

    assertThat(backups.list()).extracting(Backup::id).containsExactly(1L, 3L, 4L);
    assertThat(rowsOf(backups, backups.list().getFirst())).containsOnlyKeys(1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPruneKeepsTheLastSoundBackup(boolean isMissing) {
    takeThreeThatShareFiles();
    Set<String> older = Set.copyOf(storedFiles());
    change();
    take(backups, store);
    for (String file : storedFiles()) {
      if (!older.contains(file)) {
        bucket.files.compute(file, (_, sound) -> isMissing ? null : flipped(sound));
      }
    }

    backups.keepLast(1);

    assertThat(backups.list()).extracting(Backup::id).containsExactly(3L, 4L);
    assertThat(rowsOf(backups, backups.list().getFirst())).hasSize(6);
    take(backups, store);
    backups.keepLast(1);
    checkAll(backups, 1);
  }

  @Test
  void aDamagedCopyIsNotShared() {
    takeThreeThatShareFiles();
    bucket.files.compute(storedFiles().getFirst(), (_, sound) -> flipped(sound));

    Backup next = take(backups, store);

    assertThat(rowsOf(backups, next)).hasSize(6);
    assertThat(next.addedBytes()).isBetween(1L, next.bytes() / 2);
  }

  @Test
  void whatCannotWorkIsRefused() {
    open(options);
    Backup empty = take(backups, store);

    assertThatIllegalArgumentException().isThrownBy(() -> backups.keepLast(0));
    assertThatIllegalArgumentException().isThrownBy(() -> backups.restore(empty, bucket.root()));
    assertThatThrownBy(() -> backups.restore(empty, directory()))
        .hasMessageContaining("not an empty directory");
    assertThatIllegalStateException().isThrownBy(() -> store.transact(_ -> backups.take(store)));
    assertThat(Backups.at(folder.resolve("none")).list()).isEmpty();
    store.verify();
    checkAll(backups, 1);
  }

  private void takeThreeThatShareFiles() {
    open(options.withTuning(Tuning.defaults().withAutomaticCompaction(false)));
    for (int round = 0; round < 3; round++) {
      change();
      take(backups, store);
    }
  }

  private List<String> storedFiles() {
    return List.copyOf(bucket.files.tailMap("/bucket/files").keySet());
  }

  private static byte[] flipped(byte[] sound) {
    byte[] damaged = sound.clone();
    damaged[damaged.length / 2] ^= 1;
    return damaged;
  }

  private void change() {
    long sequence = store.sequence();
    writeEach(
        2, (batch, row) -> batch.put(rows, key(sequence + row), value(sequence + row, 1, 20)));
  }

  private Backup take(Backups into, Store source) {
    expected.put(source.sequence(), versions(source.keyspace(ROWS)));
    return into.take(source);
  }

  private void checkAll(Backups in, int count) {
    assertThat(in.list())
        .hasSize(count)
        .allSatisfy(backup -> {
          in.verify(backup);
          assertThat(rowsOf(in, backup)).isEqualTo(expected.get(backup.sequence()));
        });
  }

  private Map<Long, Long> rowsOf(Backups in, Backup backup) {
    Path directory = folder.resolve("restore" + restores++);
    in.restore(backup, directory);
    try (Store restored = Store.open(directory, options)) {
      restored.verify();
      assertThat(restored.sequence()).isEqualTo(backup.sequence());
      return versions(restored.keyspace(ROWS));
    }
  }
}
