package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions, merges, queues, range deletes, ingests, drops and checkpoints, all at once. */
class FeatureRaceTest {
  private static final int ACCOUNTS = 20;
  private static final int BAND_ROWS = 300;
  private static final int ENQUEUED = 6000;
  private static final byte[] COUNTER = Rows.bytes("transfers");

  @TempDir Path folder;

  private final AtomicLong names = new AtomicLong();
  private final AtomicLong enqueued = new AtomicLong();
  private final AtomicLong dequeued = new AtomicLong();
  private final AtomicLong transfers = new AtomicLong();
  private TightBudget budget;
  private Store store;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyFeatureKeepsItsPromiseBesideTheOthers(boolean withLog) {
    Crowd.forEachSeed(1, 0.03, seed -> race(seed, withLog));
  }

  private void race(long seed, boolean withLog) throws Exception {
    List.of(enqueued, dequeued, transfers).forEach(count -> count.set(0));
    KeyspaceOptions sums = KeyspaceOptions.defaults().withMerger(Merger.longSum());
    KeyspaceOptions separated = KeyspaceOptions.defaults().withValueSeparation(800);
    Options options =
        Churn.options(seed)
            .withKeyspace("accounts", sums)
            .withKeyspace("totals", sums)
            .withKeyspace("queue", separated)
            .withKeyspace("scratch", separated);
    try (TightBudget tight = Churn.budget(seed);
        Store opened = tight.open(newPath(), withLog ? options : options.withoutLog())) {
      budget = tight;
      store = opened;
      new Crowd(seed)
          .repeat(3, 500, this::transfer)
          .repeat(1, ENQUEUED, this::enqueue)
          .meanwhile(1, _ -> dequeue())
          .repeat(1, 30, this::replaceBand)
          .meanwhile(1, random -> checkBand(random.nextBoolean()))
          .repeat(1, 15, _ -> fillAndDrop())
          .repeat(1, 4, _ -> checkCheckpoint())
          .run();
      assertThat(checkAccounts(store)).isEqualTo(transfers.get());
      assertThat(Rows.versions(store.keyspace("queue"))).hasSize((int) (ENQUEUED - dequeued.get()));
      store.verify();
    }
  }

  private void transfer(RandomGenerator random) {
    Keyspace accounts = store.keyspace("accounts");
    byte[] from = Rows.key(random.nextInt(ACCOUNTS));
    byte[] to = Rows.key(random.nextInt(ACCOUNTS));
    store.transact(transaction -> {
      byte[] balance = transaction.view(accounts).get(from);
      transaction.put(accounts, from, Rows.key((balance == null ? 0 : Rows.numberOf(balance)) - 7));
      return transaction
          .merge(accounts, to, Rows.key(7))
          .merge(store.keyspace("totals"), COUNTER, Rows.key(1));
    });
    transfers.incrementAndGet();
  }

  /** Returns how many transfers a store has seen, which must have made and lost no money. */
  private static long checkAccounts(Store any) {
    long sum =
        any.keyspace("accounts")
            .scan(Range.all(), rows -> rows.mapToLong(row -> Rows.numberOf(row.value())).sum());
    assertThat(sum).isZero();
    byte[] count = any.keyspace("totals").get(COUNTER);
    return count == null ? 0 : Rows.numberOf(count);
  }

  private void enqueue(RandomGenerator random) {
    long number = enqueued.get();
    store.keyspace("queue").put(Rows.key(number), Rows.value(number, 0, Churn.valueLength(random)));
    enqueued.incrementAndGet();
  }

  /** Each scan jumps the gap that the last ones left, right where the next row arrives. */
  private void dequeue() {
    Keyspace queue = store.keyspace("queue");
    boolean hasRow = dequeued.get() < enqueued.get();
    try (Cursor cursor = queue.cursor(Range.all())) {
      if (cursor.next()) {
        assertThat(Rows.numberOf(cursor.key())).isEqualTo(dequeued.getAndIncrement());
        queue.delete(cursor.key());
      } else {
        assertThat(hasRow).as("the queue has a row").isFalse();
      }
    }
  }

  /** The band of rows is replaced whole by an ingest or a batch, or deleted whole. */
  private void replaceBand(RandomGenerator random) {
    Keyspace rows = store.keyspace(Churn.KEYSPACE);
    long version = names.incrementAndGet();
    if (random.nextBoolean()) {
      try (BulkWriter writer = BulkWriter.create(newPath())) {
        LongStream.range(0, BAND_ROWS)
            .forEach(row -> writer.put(Rows.key(row), Rows.value(row, version, 500)));
        rows.ingest(writer.finish());
      }
    } else {
      Batch batch = new Batch().deleteRange(rows, Range.all());
      LongStream.range(0, random.nextBoolean() ? BAND_ROWS : 0)
          .forEach(
              row -> batch.put(rows, Rows.key(row), Rows.value(row, version, 500), Instant.MAX));
      store.write(batch);
    }
  }

  private void checkBand(boolean forward) {
    List<Long> versions = new ArrayList<>();
    try (Cursor cursor = store.keyspace(Churn.KEYSPACE).cursor(Range.all())) {
      while (forward ? cursor.next() : cursor.previous()) {
        versions.add(Rows.versionOf(Rows.numberOf(cursor.key()), cursor.value()));
      }
    }
    assertThat(versions.size()).isIn(0, BAND_ROWS);
    assertThat(Set.copyOf(versions)).hasSizeLessThan(2);
  }

  private void fillAndDrop() {
    Keyspace scratch = store.keyspace("scratch");
    assertThat(Rows.versions(scratch)).isEmpty();
    LongStream.range(0, 400).forEach(row -> scratch.put(Rows.key(row), Rows.value(row, 0, 1000)));
    store.dropKeyspace("scratch");
  }

  private void checkCheckpoint() {
    long before = transfers.get();
    try (Store copy = budget.open(store.checkpoint(newPath()).directory())) {
      assertThat(checkAccounts(copy)).isGreaterThanOrEqualTo(before);
      copy.verify();
    }
  }

  private Path newPath() {
    return folder.resolve("path" + names.incrementAndGet());
  }
}
