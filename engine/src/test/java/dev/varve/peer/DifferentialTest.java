package dev.varve.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.View;
import dev.varve.testing.Crowd;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** The same random operations go to Varve and to RocksDB, and every answer must agree. */
class DifferentialTest {
  private static final int OPERATIONS = 3000;

  /** Few letters make keys collide and share prefixes. These four also test the sign bit. */
  private static final byte[] LETTERS = {0, 0x7f, (byte) 0x80, (byte) 0xff};

  private record Moment(Snapshot ours, org.rocksdb.Snapshot theirs) {}

  @TempDir Path folder;

  private final Deque<Moment> moments = new ArrayDeque<>();
  private RandomGenerator random;
  private Twins twins;
  private long rowsCompared;

  @Test
  void agreesWithRocksDb() {
    Crowd.forEachSeed(
        2,
        0.04,
        seed -> {
          random = new SplittableRandom(seed);
          Path directory = Files.createTempDirectory(folder, "");
          for (int opens = 0; opens < 2; opens++) {
            try (Twins opened = new Twins(directory, random)) {
              twins = opened;
              for (int i = 0; i < OPERATIONS / 2; i++) {
                step(random.nextInt(Twins.KEYSPACES));
              }
              keepMoments(0);
            }
          }
        });
    assertThat(rowsCompared).isGreaterThan(OPERATIONS);
  }

  private void step(int space) throws RocksDBException {
    int roll = random.nextInt(1000);
    byte[] key = key();
    if (roll < 200) {
      byte[] value = value();
      twins.ours(space).put(key, value);
      twins.rocks.put(twins.theirs(space), key, value);
    } else if (roll < 320) {
      byte[] operand = value();
      twins.ours(space).merge(key, operand);
      twins.rocks.merge(twins.theirs(space), key, operand);
    } else if (roll < 330) {
      byte[][] bounds = bounds();
      twins.ours(space).deleteRange(Range.between(bounds[0], bounds[1]));
      twins.rocks.deleteRange(twins.theirs(space), bounds[0], bounds[1]);
    } else if (roll < 400) {
      twins.ours(space).delete(key);
      twins.rocks.delete(twins.theirs(space), key);
    } else if (roll < 550) {
      writeBatch();
    } else if (roll < 980) {
      read(space);
    } else if (roll < 995) {
      moments.add(new Moment(twins.store.snapshot(), twins.rocks.getSnapshot()));
      keepMoments(4);
    } else if (roll < 998) {
      twins.store.flush();
    } else {
      twins.ours(space).compact(Range.from(key));
      twins.rocks.compactRange(twins.theirs(space));
    }
  }

  private void writeBatch() throws RocksDBException {
    Batch ours = new Batch();
    try (WriteBatch theirs = new WriteBatch();
        WriteOptions options = new WriteOptions()) {
      for (int left = random.nextInt(20); left > 0; left--) {
        int space = random.nextInt(Twins.KEYSPACES);
        byte[] key = key();
        int roll = random.nextInt(100);
        if (roll == 0) {
          byte[][] bounds = bounds();
          ours.deleteRange(twins.ours(space), Range.between(bounds[0], bounds[1]));
          theirs.deleteRange(twins.theirs(space), bounds[0], bounds[1]);
        } else if (roll < 25) {
          byte[] operand = value();
          ours.merge(twins.ours(space), key, operand);
          theirs.merge(twins.theirs(space), key, operand);
        } else if (roll < 45) {
          ours.delete(twins.ours(space), key);
          theirs.delete(twins.theirs(space), key);
        } else {
          byte[] value = value();
          ours.put(twins.ours(space), key, value);
          theirs.put(twins.theirs(space), key, value);
        }
      }
      twins.store.write(ours);
      twins.rocks.write(options, theirs);
    }
  }

  private void read(int space) throws RocksDBException {
    try (ReadOptions options = new ReadOptions()) {
      View view = twins.ours(space);
      if (!moments.isEmpty() && random.nextBoolean()) {
        Moment moment = List.copyOf(moments).get(random.nextInt(moments.size()));
        view = moment.ours().view(twins.ours(space));
        options.setSnapshot(moment.theirs());
      }
      List<byte[]> keys = Stream.generate(this::key).limit(3).toList();
      List<byte[]> together = view.getAll(keys);
      for (int i = 0; i < keys.size(); i++) {
        byte[] expected = twins.rocks.get(twins.theirs(space), options, keys.get(i));
        assertThat(view.get(keys.get(i))).isEqualTo(expected).isEqualTo(together.get(i));
        assertThat(view.contains(keys.get(i))).isEqualTo(expected != null);
      }
      walk(view, space, options);
    }
  }

  private void walk(View view, int space, ReadOptions options) throws RocksDBException {
    byte[][] bounds = bounds();
    boolean bounded = random.nextBoolean();
    try (Slice start = new Slice(bounds[0]);
        Slice limit = new Slice(bounds[1])) {
      if (bounded) {
        options.setIterateLowerBound(start).setIterateUpperBound(limit);
      }
      try (Cursor ours = view.cursor(bounded ? Range.between(bounds[0], bounds[1]) : Range.all());
          RocksIterator theirs = twins.rocks.newIterator(twins.theirs(space), options)) {
        Boolean forward = null;
        for (int moves = 0; moves < 20; moves++) {
          forward = move(ours, theirs, forward);
        }
      }
    }
  }

  /** Returns the direction of the move. RocksDB cannot step from no row, so it seeks an end. */
  private boolean move(Cursor ours, RocksIterator theirs, Boolean wasForward)
      throws RocksDBException {
    boolean forward = random.nextBoolean();
    boolean onRow;
    if (random.nextInt(5) == 0) {
      byte[] key = key();
      onRow = forward ? ours.seek(key) : ours.seekFloor(key);
      run(forward, () -> theirs.seek(key), () -> theirs.seekForPrev(key));
    } else {
      onRow = forward ? ours.next() : ours.previous();
      if (theirs.isValid()) {
        run(forward, theirs::next, theirs::prev);
      } else if (wasForward == null || wasForward != forward) {
        run(forward, theirs::seekToFirst, theirs::seekToLast);
      }
    }
    theirs.status();
    assertThat(onRow).isEqualTo(theirs.isValid());
    if (onRow) {
      assertThat(ours.key()).isEqualTo(theirs.key());
      assertThat(ours.value()).isEqualTo(theirs.value());
      rowsCompared++;
    }
    return forward;
  }

  private static void run(boolean forward, Runnable ifForward, Runnable otherwise) {
    (forward ? ifForward : otherwise).run();
  }

  private void keepMoments(int count) {
    while (moments.size() > count) {
      Moment oldest = moments.remove();
      oldest.ours().close();
      twins.rocks.releaseSnapshot(oldest.theirs());
    }
  }

  private byte[][] bounds() {
    byte[][] bounds = {key(), key()};
    Arrays.sort(bounds, Arrays::compareUnsigned);
    return bounds;
  }

  /** Half of the keys start with enough zeros to end around a word's boundary. */
  private byte[] key() {
    int padding = random.nextBoolean() ? 0 : 6;
    byte[] key = new byte[padding + random.nextInt(6)];
    for (int i = padding; i < key.length; i++) {
      key[i] = LETTERS[random.nextInt(LETTERS.length)];
    }
    return key;
  }

  private byte[] value() {
    byte[] value = new byte[random.nextInt(random.nextInt(500) == 0 ? 80_000 : 100)];
    random.nextBytes(value);
    return value;
  }
}
