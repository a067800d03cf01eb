package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends OpenStore {
  private static final int MAX_KEY_BYTES = 64 << 10;
  private static final int MAX_VALUE_BYTES = 256 << 20;
  private static final byte[] EMPTY = {};

  @Test
  void emptyKeysAndValuesAreLegal() {
    rows.put(EMPTY, EMPTY);
    rows.put(key(1), EMPTY);

    atEachStage(() -> {
      assertThat(rows.get(EMPTY)).isEmpty();
      assertThat(rows.get(key(1), EMPTY)).isZero();
      try (Cursor cursor = rows.cursor(Range.all())) {
        assertThat(cursor.seekFloor(EMPTY)).isTrue();
        assertThat(cursor.key()).isEmpty();
      }
    });
  }

  @Test
  void keysMayHave64KiB() {
    byte[][] keys = new byte[60][MAX_KEY_BYTES];
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < keys.length; i++) {
      // Half of them differ in their last byte alone, up to the highest key there is.
      Arrays.fill(keys[i], (byte) -1);
      keys[i][MAX_KEY_BYTES - 1] -= (byte) i;
      if (i % 2 == 1) {
        random.nextBytes(keys[i]);
      }
      rows.put(keys[i], value(i, 1, 32 << 10));
    }

    atEachStage(() -> {
      try (Cursor cursor = rows.cursor(Range.all())) {
        for (int i = 0; i < keys.length; i++) {
          assertThat(Rows.versionOf(i, rows.get(keys[i]))).isOne();
          assertThat(cursor.seekFloor(keys[i])).isTrue();
          assertThat(Rows.versionOf(i, cursor.value())).isOne();
        }
        assertThat(cursor.seek(keys[0])).isTrue();
        assertThat(cursor.next()).isFalse();
        assertThat(cursor.seekFloor(Arrays.copyOf(keys[0], 2 * MAX_KEY_BYTES))).isTrue();
      }
    });
  }

  @Test
  void valuesKeepEveryByteAroundTheSizesOfChunksAndPages() {
    List<Integer> lengths =
        Stream.of(32 << 10, 60 << 10, 64 << 10, 120 << 10, 256 << 10, 1 << 20)
            .flatMap(length -> Stream.of(length - 1, length, length + 1))
            .toList();
    lengths.forEach(length -> rows.put(key(length), value(length, 1, length)));

    atEachStage(() ->
        lengths.forEach(length ->
            assertThat(Arrays.mismatch(rows.get(key(length)), value(length, 1, length)))
                .isEqualTo(-1)));
  }

  @Test
  void longerKeysAndValuesAreRefusedWithNothingChanged() {
    byte[] longKey = new byte[MAX_KEY_BYTES + 1];
    Batch batch = new Batch().put(rows, key(1), value(1, 1, 0));

    assertThatIllegalArgumentException().isThrownBy(() -> rows.put(longKey, EMPTY));
    assertThatIllegalArgumentException().isThrownBy(() -> rows.get(longKey));
    assertThatIllegalArgumentException().isThrownBy(() -> batch.delete(rows, longKey));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> batch.put(rows, key(2), new byte[MAX_VALUE_BYTES + 1]));

    store.write(batch);
    atEachStage(() -> assertThat(Rows.versions(rows)).containsOnlyKeys(1L));
  }

  /** The smallest rows take several times their size in a memtable. */
  @ParameterizedTest
  @ValueSource(ints = {32, 1024, TightBudget.BYTES / 4})
  void aBatchOfAQuarterOfTheBudgetIsNeverRefused(int rowBytes) {
    int count = TightBudget.BYTES / 4 / rowBytes;
    Batch batch = batch(rows, count, rowBytes);

    for (int again = 0; again < 3; again++) {
      store.write(batch);
    }

    assertThat(Rows.versions(rows)).hasSize(count);
  }

  @Test
  void aLargerBatchCommitsOrIsRefusedWithNothingApplied() {
    int accepted = 0;
    for (int mebibytes : List.of(5, 7, 9, 40)) {
      try {
        store.write(batch(rows, mebibytes << 10, 1024));
        accepted = mebibytes << 10;
      } catch (IllegalArgumentException refused) {
        assertThat(refused).hasMessageContaining("not applied");
      }
      assertThat(Rows.versions(rows)).hasSize(accepted);
    }
  }

  @Test
  void theLogOfALargeBudgetReopensUnderTheSmallest() throws IOException {
    Path crashed = Files.createDirectory(folder.resolve("crashed"));
    Path directory = folder.resolve("large");
    try (Store large =
        Store.open(directory, Options.defaults().withBudget(Budget.ofBytes(1 << 30)))) {
      large.write(batch(large.keyspace("rows"), 24 << 10, 1024));
      large.keyspace("rows").put(key(1 << 20), value(1 << 20, 1, 20 << 20));
      assertThat(large.stats().flushBytesWritten()).isZero();
      try (Stream<Path> files = Files.list(directory)) {
        for (Path file : files.toList()) {
          Files.copy(file, crashed.resolve(file.getFileName()));
        }
      }
    }

    try (Store small = budget.open(crashed)) {
      small.keyspace("rows").compact(Range.all());
      assertThat(Rows.versions(small.keyspace("rows"))).hasSize((24 << 10) + 1);
    }
  }

  private static Batch batch(Keyspace keyspace, int count, int rowBytes) {
    Batch batch = new Batch();
    for (int number = 0; number < count; number++) {
      batch.put(keyspace, key(number), value(number, 1, rowBytes - Long.BYTES));
    }
    return batch;
  }

  /** Checks rows in the memtable, after a reopen and after a compaction. */
  private void atEachStage(Runnable check) {
    check.run();
    reopen();
    check.run();
    rows.compact(Range.all());
    check.run();
    store.verify();
  }
}
