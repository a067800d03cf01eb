package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each batch sets or deletes a group of keys in two keyspaces. No reader may see a part of that,
 * and no snapshot may change.
 */
class AtomicityTest {
  private static final int GROUPS = 8000;
  private static final int HOT_GROUPS = 16;
  private static final int GROUP_KEYS = 4;
  private static final long ABSENT = -1;

  @TempDir Path folder;

  private final AtomicLong versions = new AtomicLong();
  private Store store;
  private Keyspace rows;
  private Keyspace mirror;

  @Test
  void batchesAreAtomicAndSnapshotsStable() {
    Crowd.forEachSeed(2, 0.06, this::race);
  }

  private void race(long seed) throws Exception {
    try (TightBudget budget = Churn.budget(seed);
        Store opened = budget.open(Files.createTempDirectory(folder, ""), Churn.options(seed))) {
      store = opened;
      rows = store.keyspace(Churn.KEYSPACE);
      mirror = store.keyspace("mirror");
      RandomGenerator filling = new SplittableRandom(seed);
      LongStream.range(0, GROUPS).forEach(group -> write(group, filling));
      try (Snapshot first = store.snapshot()) {
        Map<Long, Long> atFirst = Rows.versions(first.view(rows));
        new Crowd(seed)
            .repeat(2, 5000, random -> write(pick(random), random))
            .repeat(1, 5000, random -> versionIn(rows, pick(random)))
            .repeat(2, 600, this::readThroughSnapshot)
            .meanwhile(1, random -> scan(rows, pick(random), random.nextBoolean()))
            .repeat(1, 3, this::maintain)
            .run();
        assertThat(Rows.versions(first.view(rows))).isEqualTo(atFirst);
      }
      store.verify();
      assertThat(store.stats().compactionBytesRead()).isPositive();
    }
  }

  private void write(long group, RandomGenerator random) {
    long version = versions.incrementAndGet();
    boolean deletes = random.nextInt(10) == 0;
    Batch batch = new Batch();
    for (long number = group * GROUP_KEYS; number < (group + 1) * GROUP_KEYS; number++) {
      byte[] key = Rows.key(number);
      if (deletes) {
        batch.delete(rows, key).delete(mirror, key);
      } else {
        batch.put(rows, key, Rows.value(number, version, Churn.valueLength(random)));
        batch.put(mirror, key, Rows.value(number, version, 0));
      }
    }
    store.write(batch);
  }

  private void readThroughSnapshot(RandomGenerator random) {
    long group = pick(random);
    try (Snapshot snapshot = store.snapshot()) {
      long version = versionIn(snapshot.view(rows), group);
      List<Long> forward = scan(snapshot.view(rows), group, true);
      assertThat(scan(snapshot.view(mirror), group, false)).isEqualTo(forward.reversed());
      assertThat(versionIn(snapshot.view(mirror), group)).isEqualTo(version);
      assertThat(scan(snapshot.view(rows), group, false)).isEqualTo(forward.reversed());
    }
  }

  private void maintain(RandomGenerator random) {
    long from = random.nextLong(GROUPS * GROUP_KEYS);
    rows.compact(Range.between(Rows.key(from), Rows.key(from + 2000)));
    if (random.nextInt(3) == 0) {
      store.verify();
    }
  }

  private static long versionIn(View view, long group) {
    long first = group * GROUP_KEYS;
    List<byte[]> values =
        view.getAll(LongStream.range(first, first + GROUP_KEYS).mapToObj(Rows::key).toList());
    List<Long> found = new ArrayList<>();
    for (byte[] value : values) {
      found.add(value == null ? ABSENT : Rows.versionOf(first + found.size(), value));
    }
    return agreed(found);
  }

  /** The versions of the groups that exist among twenty. */
  private static List<Long> scan(View view, long firstGroup, boolean forward) {
    Range range =
        Range.between(Rows.key(firstGroup * GROUP_KEYS), Rows.key((firstGroup + 20) * GROUP_KEYS));
    List<Long> groups = new ArrayList<>();
    List<Long> members = new ArrayList<>();
    try (Cursor cursor = view.cursor(range)) {
      while (forward ? cursor.next() : cursor.previous()) {
        members.add(Rows.versionOf(Rows.numberOf(cursor.key()), cursor.value()));
        if (members.size() == GROUP_KEYS) {
          groups.add(agreed(members));
          members.clear();
        }
      }
    }
    assertThat(members).as("a part of a group").isEmpty();
    return groups;
  }

  private static long agreed(List<Long> members) {
    if (Collections.frequency(members, members.getFirst()) != GROUP_KEYS) {
      throw new AssertionError("One group has the versions " + members);
    }
    return members.getFirst();
  }

  private static long pick(RandomGenerator random) {
    return random.nextInt(random.nextBoolean() ? HOT_GROUPS : GROUPS);
  }
}
