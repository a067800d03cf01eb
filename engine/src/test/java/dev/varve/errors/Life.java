package dev.varve.errors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.ChangeFeed;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.backup.Backups;
import dev.varve.error.StoreException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.store.Engine;
import dev.varve.options.Budget;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.StoreListener;
import dev.varve.testing.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A short life of a store in which one stage meets an {@code Error}, and what must hold after it.
 */
final class Life {
  /** In the order that they come in. */
  enum Stage {
    CREATE,
    WRITE,
    FLUSH,
    COMPACTION,
    READ,
    TRANSACTION,
    CHECKPOINT,
    BESIDE,
    INGEST,
    DROP,
    CLOSE,
    RECOVERY
  }

  private static final Options OPTIONS =
      Options.defaults()
          .withTuning(
              Tuning.defaults()
                  .withWriteBufferBytes(8 << 10)
                  .withTableBytes(1 << 10)
                  .withBlockBytes(256))
          .withKeyspace("b", KeyspaceOptions.defaults().withValueSeparation(100, 0.1))
          .withChangeRetention(4 << 10)
          .withListener(new StoreListener() {});

  private final World world;
  private final Path directory;
  private final Random random = new Random(1);

  /** What the store may hold, by keyspace and key. A write of unknown outcome doubles these. */
  private Set<SortedMap<String, String>> possible = Set.of(new TreeMap<>());

  private Store store;
  private List<Path> toIngest;

  Life(World world) {
    this.world = world;
    directory = world.root().resolve("store");
  }

  /** Lives up to a stage and through it. Returns how often that stage reached each site. */
  int[] strike(Stage target, Strikes.Strike strike) {
    Stream.of(Stage.values()).takeWhile(stage -> stage != target).forEach(this::prepareAndLive);
    prepare(target);
    Strikes.arm(strike);
    try {
      live(target);
    } catch (RuntimeException | VirtualMachineError e) {
      Strikes.returned();
      requireStruck(e);
    }
    Strikes.returned();
    int[] counts = Strikes.disarm();
    checkAftermath(target);
    return counts;
  }

  private void prepareAndLive(Stage stage) {
    prepare(stage);
    live(stage);
  }

  private void prepare(Stage stage) {
    switch (stage) {
      case COMPACTION -> {
        writeRows(20, Durability.PROCESS_CRASH);
        store.flush();
      }
      case INGEST -> {
        try (BulkWriter writer =
            Seams.bulkWriter(world.root().resolve("bulk"), options(), "a", world.environment())) {
          writer.put(bytes("k5"), bytes("ingested"));
          toIngest = writer.finish();
        }
      }
      case CLOSE -> writeRows(3, Durability.PROCESS_CRASH);
      default -> {}
    }
  }

  private void live(Stage stage) {
    switch (stage) {
      case CREATE, RECOVERY -> store = open(world, directory);
      case WRITE -> {
        writeRows(70, Durability.PROCESS_CRASH); // It splits a node, and fills a memtable.
        writeRows(30, Durability.POWER_LOSS);
        put("single", Durability.PROCESS_CRASH);
        change(
            rows -> rows.subMap("a/k1", "a/k2").clear(),
            () -> store.keyspace("a").deleteRange(Range.prefix(bytes("k1"))));
        world.passSecond();
      }
      case FLUSH -> store.flush();
      case COMPACTION -> {
        store.keyspace("a").compact(Range.all());
        store.keyspace("b").compact(Range.all());
        store.awaitCompaction();
      }
      case READ -> {
        store.keyspace("a").getAll(List.of(bytes("k20"), bytes("k50"), bytes("k90")));
        store.keyspace("b").get(bytes("k30"));
        assertThat(contents(store)).isIn(possible);
        store.verify();
      }
      case TRANSACTION ->
          change(
              rows -> rows.put("a/k7", "transacted"),
              () ->
                  store.transact(transaction -> {
                    Keyspace a = store.keyspace("a");
                    transaction.view(a).get(bytes("k7"));
                    return transaction.put(a, bytes("k7"), bytes("transacted"));
                  }));
      case CHECKPOINT -> store.checkpoint(world.root().resolve("checkpoint"));
      case BESIDE -> {
        ChangeFeed feed = store.changes(store.sequence());
        put("fed", Durability.POWER_LOSS);
        assertThat(feed.poll(Duration.ZERO).sequence()).isEqualTo(store.sequence());
        Backups.at(new ObjectStore().root()).take(store);
      }
      case INGEST ->
          change(rows -> rows.put("a/k5", "ingested"), () -> store.keyspace("a").ingest(toIngest));
      case DROP -> change(rows -> rows.subMap("b/", "b0").clear(), () -> store.dropKeyspace("b"));
      case CLOSE -> store.close();
    }
  }

  private void checkAftermath(Stage stage) {
    boolean wasOpened = store != null && (stage != Stage.RECOVERY || isOpen());
    if (stage == Stage.CLOSE || !wasOpened) {
      world.await("the close ends by itself", world::isVacated);
      checkCrash(false);
      store = open(world, directory);
    }
    Mutex writeLock = Seams.engine(store).writeLock;
    world.await("the write lock is free", () -> !writeLock.isLocked());
    assertThat(contents(store)).as("the rows right afterwards").isIn(possible);
    try {
      put("afterwards", Durability.PROCESS_CRASH);
    } catch (StoreException refused) {
      requireStruck(refused);
    }
    checkCrash(false);

    world.await("the store gets well by itself", () -> store.stats().failure().isEmpty());
    world.passSecond();
    world.assertThreadsAlive();
    whenWell(() -> put("well again", Durability.POWER_LOSS));
    checkCrash(true);
    whenWell(() -> store.keyspace("a").compact(Range.all()));
    whenWell(store::awaitCompaction);
    SortedMap<String, String> rows = contents(store);
    assertThat(rows).as("the rows once well").isIn(possible);
    assertThat(store.stats().memtableBytes()).as("the memory of flushed memtables").isZero();

    if (stage == Stage.FLUSH || stage == Stage.COMPACTION || stage == Stage.INGEST) {
      world.passSecond();
      world.await("files that were never installed are deleted", this::hasOnlyLiveFiles);
    }

    store.close();
    assertThat(world.isVacated()).as("vacated").isTrue();
    try (Store reopened = open(world, directory)) {
      assertThat(contents(reopened)).as("the rows after a reopen").isEqualTo(rows);
      reopened.verify();
    }
  }

  /** A real thread may report its {@code Error} only now, and a failed sync shows at the next. */
  private void whenWell(Runnable call) {
    world.await(
        "the store takes calls again",
        () -> {
          try {
            call.run();
            return true;
          } catch (StoreException e) {
            requireStruck(e);
            return false;
          }
        });
  }

  private boolean hasOnlyLiveFiles() {
    Engine engine = Seams.engine(store);
    try {
      return Stream.concat(
              engine.tables.directory().list(StoreDirectory.Numbered.TABLE).stream(),
              engine.tables.directory().list(StoreDirectory.Numbered.BLOB).stream())
          .allMatch(engine.views.current().tables()::contains);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isOpen() {
    try {
      store.keyspaceNames();
      return true;
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  private void checkCrash(boolean losesPower) {
    world
        .afterCrash(losesPower)
        .ifPresent(next -> {
          try (Store recovered = open(next, directory)) {
            assertThat(contents(recovered)).as("the rows after a crash").isIn(possible);
          }
        });
  }

  private void writeRows(int count, Durability durability) {
    Batch batch = new Batch();
    Map<String, String> written = new HashMap<>();
    for (int i = 0; i < count; i++) {
      String name = i % 4 == 0 ? "b" : "a";
      String key = "k" + random.nextInt(100);
      String value = Long.toHexString(random.nextLong()).repeat(i % 4 == 0 ? 10 : 3);
      batch.put(store.keyspace(name), bytes(key), bytes(value));
      written.put(name + "/" + key, value);
    }
    change(rows -> rows.putAll(written), () -> store.write(batch, durability));
  }

  private void put(String key, Durability durability) {
    change(rows -> rows.put("a/" + key, ""), () -> store.keyspace("a").put(bytes(key), bytes("")));
    if (durability == Durability.POWER_LOSS) {
      store.sync();
    }
  }

  private void change(Consumer<SortedMap<String, String>> effect, Runnable call) {
    Set<SortedMap<String, String>> before = possible;
    Set<SortedMap<String, String>> after = new HashSet<>();
    for (SortedMap<String, String> rows : before) {
      SortedMap<String, String> changed = new TreeMap<>(rows);
      effect.accept(changed);
      after.add(changed);
    }
    possible = Stream.concat(before.stream(), after.stream()).collect(Collectors.toSet());
    try {
      call.run();
      possible = after;
    } catch (StoreException e) {
      Strikes.returned();
      possible = e.isOutcomeUnknown() ? possible : before;
      throw e;
    }
  }

  private static void requireStruck(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof VirtualMachineError && Strikes.hasStruck()) {
        return;
      }
    }
    throw new AssertionError("The Error does not explain " + failure, failure);
  }

  private static SortedMap<String, String> contents(Store store) {
    SortedMap<String, String> rows = new TreeMap<>();
    for (String name : store.keyspaceNames()) {
      for (Entry entry : store.keyspace(name).scan(Range.all(), Stream::toList)) {
        rows.put(name + "/" + new String(entry.key(), UTF_8), new String(entry.value(), UTF_8));
      }
    }
    return rows;
  }

  private static Store open(World world, Path directory) {
    return Seams.open(directory, options(), world.environment());
  }

  private static Options options() {
    return OPTIONS.withBudget(Budget.ofBytes(16 << 20).withThreads(2));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
