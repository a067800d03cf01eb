package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Checkpoint;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.testing.Crowd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Checkpoints are whole stores, taken under load. */
class CheckpointTest extends Scenario {
  private static final int ACCOUNTS = 200;
  private static final long OPENING_BALANCE = 1000;

  @Test
  void everyCheckpointDuringTransfersHasTheRightTotal() throws InterruptedException {
    open(withBuffersOf(64 << 10));
    List<Keyspace> banks = List.of(rows, store.keyspace("savings"));
    for (Keyspace bank : banks) {
      writeEach(ACCOUNTS, (batch, account) -> batch.put(bank, key(account), key(OPENING_BALANCE)));
    }
    Semaphore transfers = new Semaphore(0);
    List<Path> checkpoints = new ArrayList<>();

    new Crowd(1)
        .meanwhile(
            2,
            random -> {
              transfer(banks, random);
              transfers.release();
            })
        .repeat(
            1,
            Scale.of(20, 100),
            _ -> {
              transfers.drainPermits();
              transfers.acquire(10);
              Path target = folder.resolve("checkpoint" + checkpoints.size());
              checkpoints.add(store.checkpoint(target).directory());
            })
        .run();

    Set<List<Long>> states = new HashSet<>();
    for (Path checkpoint : checkpoints) {
      try (Store copy = Store.open(checkpoint)) {
        copy.verify();
        List<Long> balances = new ArrayList<>();
        banks.forEach(bank -> balances.addAll(balances(copy.keyspace(bank.name()))));
        assertThat(balances.stream().mapToLong(Long::longValue).sum())
            .isEqualTo(2 * ACCOUNTS * OPENING_BALANCE);
        states.add(balances);
      }
    }
    assertThat(states).hasSameSizeAs(checkpoints);
  }

  @Test
  void anIncrementalBackupSendsEachImmutableFileOnce() throws IOException {
    open(options);
    Path backup = Files.createDirectory(folder.resolve("backup"));
    fill(1000, 100);
    Checkpoint first = store.checkpoint(folder.resolve("first"));
    rows.put(key(1000), value(1000, 1, 100));
    Checkpoint second = store.checkpoint(folder.resolve("second"));

    assertThat(second.files())
        .containsExactlyInAnyOrderElementsOf(Folders.files(second.directory(), ""));
    for (Path table : second.immutableFiles()) {
      assertThat(Files.isSameFile(table, directory().resolve(table.getFileName()))).isTrue();
    }
    assertThat(upload(first, backup)).isZero();
    assertThat(upload(second, backup)).isEqualTo(first.immutableFiles().size()).isPositive();
    assertThat(versions(open(backup, options).keyspace(ROWS))).hasSize(1001);
  }

  @Test
  void aCheckpointIsCopiedToAnotherFileSystem() throws IOException {
    Path memory = Path.of("/dev/shm");
    assumeTrue(
        Files.isWritable(memory) && !Files.getFileStore(memory).equals(Files.getFileStore(folder)),
        "This machine has no second file system");
    open(withBuffersOf(256 << 10));
    fill(2000, 1000);
    Path target = Files.createTempDirectory(memory, "varve");
    try {
      Checkpoint checkpoint = store.checkpoint(target);
      rows.deleteRange(Range.all());
      rows.compact(Range.all());

      assertThat(checkpoint.immutableFiles()).isNotEmpty().allMatch(Files::isRegularFile);
      try (Store copy = Store.open(target, options.readOnly())) {
        copy.verify();
        assertThat(versions(copy.keyspace(ROWS))).hasSize(2000);
      }
    } finally {
      for (Path file : Folders.files(target, "")) {
        Files.delete(file);
      }
      Files.delete(target);
    }
  }

  @Test
  void aPlaceInUseIsRefusedAndLeftAlone() throws IOException {
    open(options);
    fill(10, 100);
    Path earlier = store.checkpoint(folder.resolve("earlier")).directory();
    Path file = Files.writeString(folder.resolve("file"), "mine");
    List<String> before = Folders.fingerprint(earlier);

    for (Path target : List.of(earlier, directory(), file, file.resolve("below"))) {
      assertThatThrownBy(() -> store.checkpoint(target))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining(target.toString());
    }

    assertThat(Folders.fingerprint(earlier)).isEqualTo(before);
    assertThat(file).hasContent("mine");
    store.verify();
  }

  private void transfer(List<Keyspace> banks, RandomGenerator random) {
    long amount = random.nextLong(1, 100);
    store.transact(transaction -> {
      for (long change : new long[] {-amount, amount}) {
        Keyspace bank = banks.get(random.nextInt(banks.size()));
        byte[] account = key(random.nextInt(ACCOUNTS));
        transaction.put(bank, account, key(numberOf(transaction.view(bank).get(account)) + change));
      }
      return null;
    });
  }

  private static List<Long> balances(Keyspace bank) {
    return bank.scan(Range.all(), entries -> entries.map(it -> numberOf(it.value())).toList());
  }

  /** Returns how many files were there already. */
  private static int upload(Checkpoint checkpoint, Path backup) throws IOException {
    int spared = 0;
    for (Path file : checkpoint.files()) {
      Path target = backup.resolve(file.getFileName());
      if (checkpoint.immutableFiles().contains(file) && Files.exists(target)) {
        spared++;
      } else {
        Files.write(target, Files.readAllBytes(file));
      }
    }
    return spared;
  }
}
