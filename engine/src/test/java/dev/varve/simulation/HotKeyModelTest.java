package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Two keys get hundreds of versions and operands, which the simulation's keys seldom do. Readers of
 * every age must see what the model does, through folds, stages, flushes and compactions.
 */
class HotKeyModelTest {
  private static final int KEYS = 2;

  private record Reader(Snapshot snapshot, List<Cell> cells, long now) {}

  private long now;

  @Test
  void everyReaderSeesWhatTheModelDoes() {
    Seeds.forEach(12, 0.02, seed -> play(seed, new SplittableRandom(seed)));
  }

  private void play(long seed, SplittableRandom random) {
    now = 1000;
    SteppedScheduler scheduler = new SteppedScheduler(seed);
    boolean combines = random.nextBoolean();
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(16 << 20))
            .withClock(() -> Instant.ofEpochMilli(now))
            .withTuning(Tuning.defaults().withBlockBytes(1024))
            .withKeyspace("rows", KeyspaceOptions.defaults().withMerger(tape(combines)));
    Environment environment =
        new Environment(
            new SimulatedFileSystem(seed), Platform.allocator(), _ -> scheduler, scheduler, 1024);
    // Each seed has its own odds, so that some have long stretches of one kind.
    int expiryOdds = 1 << random.nextInt(12);
    int longOdds = 8 << random.nextInt(8);
    int putOdds = 2 << random.nextInt(10);
    try (Store store = Seams.open(Path.of("/store"), options, environment)) {
      Keyspace rows = store.keyspace("rows");
      List<Cell> cells = new ArrayList<>(Collections.nCopies(KEYS, Cell.EMPTY));
      List<Reader> readers = new ArrayList<>();
      long expiresAt = Long.MAX_VALUE;
      for (int step = 0; step < 1500; step++) {
        int key = random.nextInt(KEYS);
        if (random.nextInt(expiryOdds) == 0) {
          expiresAt = random.nextBoolean() ? Long.MAX_VALUE : now + random.nextInt(1, 40);
        }
        String text =
            random.nextInt(150) == 0
                ? TapeMerger.ERASE
                : step + "x".repeat(random.nextInt(longOdds) == 0 ? 30_000 : 0) + ";";
        Row row = new Row(text, expiresAt);
        boolean puts = random.nextInt(putOdds) == 0;
        write(rows, key, row, puts);
        cells.set(key, puts ? Cell.of(row) : cells.get(key).with(row));
        switch (random.nextInt(400)) {
          case 0 -> store.flush();
          case 1 -> rows.compact(Range.all());
          case 2, 3, 4, 5 -> now += random.nextInt(5);
          case 6 -> {
            rows.deleteRange(Range.between(Rows.key(key), Rows.key(key + 1)));
            cells.set(key, Cell.EMPTY);
          }
          case 7 -> checkOwnOperands(store, rows, cells);
          default -> {}
        }
        if (random.nextInt(seed % 2 == 0 ? 5 : 300) == 0) {
          readers.add(new Reader(store.snapshot(), List.copyOf(cells), now));
        }
        if (random.nextInt(25) == 0) {
          check(rows, cells, now);
          if (!readers.isEmpty()) {
            Reader old = readers.get(random.nextInt(readers.size()));
            check(old.snapshot().view(rows), old.cells(), old.now());
          }
        }
      }
      readers.forEach(reader -> reader.snapshot().close());
      rows.compact(Range.all());
      check(rows, cells, now);
    }
  }

  private static void write(Keyspace rows, int key, Row row, boolean puts) {
    byte[] value = Text.bytes(row.value());
    Instant expiry = Instant.ofEpochMilli(row.expiresAt());
    if (row.expiresAt() == Long.MAX_VALUE) {
      if (puts) {
        rows.put(Rows.key(key), value);
      } else {
        rows.merge(Rows.key(key), value);
      }
    } else if (puts) {
      rows.put(Rows.key(key), value, expiry);
    } else {
      rows.merge(Rows.key(key), value, expiry);
    }
  }

  private void checkOwnOperands(Store store, Keyspace rows, List<Cell> stored) {
    List<Cell> cells = new ArrayList<>(stored);
    try (Transaction transaction = store.begin()) {
      for (int i = 0; i < 30; i++) {
        String text = "own" + "y".repeat(i % 10 == 0 ? 100_000 : i);
        transaction.merge(rows, Rows.key(0), Text.bytes(text));
        cells.set(0, cells.getFirst().with(new Row(text, Long.MAX_VALUE)));
        if (i % 10 == 9) {
          check(transaction.view(rows), cells, now);
        }
      }
    }
  }

  private static void check(View view, List<Cell> cells, long time) {
    List<Row> expected = new ArrayList<>();
    for (int key = 0; key < KEYS; key++) {
      Row row = cells.get(key).at(time);
      assertThat(Objects.equals(Text.of(view.get(Rows.key(key))), Row.valueOf(row))).isTrue();
      Stream.ofNullable(row).forEach(expected::add);
    }
    List<Row> forward = view.scan(Range.all(), all -> all.map(Row::of).toList());

    assertThat(forward.equals(expected)).isTrue();
    try (Cursor cursor = view.cursor(Range.all())) {
      for (Row row : expected.reversed()) {
        assertThat(cursor.previous() && Text.of(cursor.value()).equals(row.value())).isTrue();
      }
      assertThat(cursor.previous()).isFalse();
    }
  }

  /** As {@link TapeMerger}, in linear time. It spoils its arguments, which must do no harm. */
  private static Merger tape(boolean combines) {
    return new Merger() {
      @Override
      public String name() {
        return "tape";
      }

      @Override
      public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
        String value = TapeMerger.apply(Text.of(base), join(operands));
        Stream.ofNullable(base).forEach(it -> Arrays.fill(it, (byte) '?'));
        return value == null ? null : Text.bytes(value);
      }

      @Override
      public byte[] combine(byte[] key, List<byte[]> operands) {
        return combines ? Text.bytes(join(operands)) : null;
      }
    };
  }

  private static String join(List<byte[]> operands) {
    String all = operands.stream().map(Text::of).collect(Collectors.joining());
    operands.forEach(it -> Arrays.fill(it, (byte) '?'));
    return all;
  }
}
