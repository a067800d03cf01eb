package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How the files of each level are written, read and deleted. */
class LevelFilesTest {
  private static final long FAST = 1L << 40;
  private static final int VALUE_BYTES = 400;
  private static final Tuning SMALL =
      Tuning.defaults()
          .withWriteBufferBytes(32 << 10)
          .withTableBytes(32 << 10)
          .withBlockBytes(1024);

  private final TimedMachine machine = new TimedMachine(FAST, FAST);
  private final Random random = new Random(1);
  private Store store;
  private Keyspace rows;

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }

  @Test
  void eachLevelHasItsOwnCompression() {
    List<Compression> codecs = List.of(Compression.NONE, Compression.LZ4, Compression.ZSTD);
    open(
        Options.defaults().withTuning(SMALL),
        KeyspaceOptions.defaults().withCompressionPerLevel(codecs));

    loadAndOverwrite(8000, 3000);
    write(100, () -> random.nextInt(8000));

    assertThat(codecsByLevel().values())
        .containsExactly(Set.of(Codecs.NONE), Set.of(Codecs.LZ4), Set.of(Codecs.ZSTD));
  }

  @Test
  void spreadFiltersLetThroughFewerAbsentKeysThanEvenOnes() {
    long spread = falsePositives(SMALL.withFilterBitsPerKey(6));
    store.dropKeyspace("rows");

    assertThat(spread)
        .isPositive()
        .isLessThan(falsePositives(SMALL.withFilterBitsPerKey(6).withEvenFilters(true)) * 2 / 3);
  }

  @Test
  void withoutLastLevelFiltersEveryAbsentKeyIsLookedFor() {
    open(
        Options.defaults().withTuning(SMALL.withLastLevelFilters(false)),
        KeyspaceOptions.defaults());
    loadAndOverwrite(1000, 500);
    rows.compact(Range.all());

    assertThat(missEachKey(1000)).isGreaterThan(900);
  }

  @ParameterizedTest
  @EnumSource(ReadMode.class)
  void compactionReadsAndWritesInLargeAlignedRequests(ReadMode mode) {
    List<Operation> transfers = transfersOfACompaction(Options.defaults().withReadMode(mode));

    for (Operation.Kind kind : List.of(Operation.Kind.READ, Operation.Kind.WRITE)) {
      List<Operation> all = transfers.stream().filter(it -> it.kind() == kind).toList();
      long largeBytes =
          all.stream()
              .filter(it -> it.bytes() >= 128 << 10 && (it.position() | it.bytes()) % 4096 == 0)
              .mapToLong(Operation::bytes)
              .sum();
      assertThat((double) largeBytes / all.stream().mapToLong(Operation::bytes).sum())
          .as("%s", kind)
          .isGreaterThan(0.85);
    }
  }

  @Test
  void theReadSizeCanBeTurnedDown() {
    List<Operation> transfers =
        transfersOfACompaction(
            Options.defaults().withTuning(Tuning.defaults().withCompactionReadBytes(16 << 10)));

    assertThat(transfers)
        .filteredOn(it -> it.kind() == Operation.Kind.READ)
        .hasSizeGreaterThan(100)
        .allMatch(it -> it.bytes() <= 16 << 10);
  }

  @Test
  void alignedBlocksTouchNoMorePagesThanTheyMust() {
    open(
        Options.defaults()
            .withTuning(Tuning.defaults().withAlignedBlocks(true).withBlockBytes(4096)),
        KeyspaceOptions.defaults().withCompression(Compression.NONE));
    loadAndOverwrite(1000, 0);
    rows.get(Rows.key(0));
    List<Operation> reads = new ArrayList<>();
    machine.files.setInterceptor(operation -> {
      reads.add(operation);
      return Interceptor.Outcome.PROCEED;
    });

    for (long row = 0; row < 1000; row++) {
      assertThat(rows.get(Rows.key(row))).isNotNull();
    }

    assertThat(reads)
        .hasSizeGreaterThan(100)
        .allMatch(it -> it.position() % 4096 + it.bytes() <= 4096);
    store.verify();
  }

  @Test
  void aCompactionLeavesTheHotBlocksOfOtherDataInTheCache() {
    open(Options.defaults(), KeyspaceOptions.defaults().withCompression(Compression.NONE));
    Keyspace hot = store.keyspace("hot");
    for (int row = 0; row < 2000; row++) {
      hot.put(Rows.key(row), Rows.value(row, 0, VALUE_BYTES));
    }
    for (int row = 0; row < 3000; row++) {
      rows.put(Rows.key(row), new byte[30_000]); // More than the whole budget.
    }
    hot.compact(Range.all());
    store.awaitCompaction();
    Rows.versions(hot);
    long misses = store.stats().cacheMisses();

    rows.compact(Range.all());

    assertThat(store.stats().compactionBytesRead()).isGreaterThan(store.stats().budgetBytes());
    assertThat(Rows.versions(hot)).hasSize(2000);
    assertThat(store.stats().cacheMisses()).isEqualTo(misses);
  }

  @Test
  void replacedFilesAreDeletedAtAPace() {
    StoreDirectory directory = new StoreDirectory(machine.files, Path.of("/"));
    Trash trash = new Trash(directory, machine);
    for (int number = 0; number < 20; number++) {
      Path file = directory.file(StoreDirectory.Numbered.TABLE, number);
      machine.files.disk().write(file, new byte[0]);
      trash.add(file, 64 << 20);
    }
    assertThat(machine.files.disk().files()).hasSize(19);

    for (int tick = 0; tick < 4; tick++) {
      machine.pass(TimeUnit.MILLISECONDS.toNanos(250));
      trash.deleteSome();
    }
    assertThat(machine.files.disk().files()).hasSizeBetween(8, 14);

    trash.close();
    assertThat(machine.files.disk().files()).isEmpty();
  }

  private List<Operation> transfersOfACompaction(Options options) {
    open(options, KeyspaceOptions.defaults().withCompression(Compression.NONE));
    loadAndOverwrite(8000, 8000);
    List<Operation> transfers = new ArrayList<>();
    machine.observeCompactions(transfers::add);
    rows.compact(Range.all());
    return transfers.stream().filter(it -> it.path().toString().endsWith(".table")).toList();
  }

  private long falsePositives(Tuning tuning) {
    close();
    open(Options.defaults().withTuning(tuning), KeyspaceOptions.defaults());
    loadAndOverwrite(6000, 6000);
    return missEachKey(6000);
  }

  /** Looks for a key just after each row, and returns how many blocks were searched in vain. */
  private long missEachKey(int keys) {
    for (int row = 0; row < keys; row++) {
      assertThat(rows.contains(Arrays.copyOf(Rows.key(row), 9))).isFalse();
    }
    return store.stats().filterFalsePositives();
  }

  private Map<Integer, Set<Integer>> codecsByLevel() {
    Tree tree = Seams.engine(store).views.current().version().keyspace(0).tree();
    Map<Integer, Set<Integer>> codecs = new TreeMap<>();
    for (int level = 0; level < Tree.MAX_LEVELS; level++) {
      for (Run run : tree.level(level)) {
        codecs
            .computeIfAbsent(level, _ -> new HashSet<>())
            .addAll(run.tables().stream().map(TableInfo::codec).toList());
      }
    }
    return codecs;
  }

  private void open(Options options, KeyspaceOptions own) {
    store = machine.open(options.withoutLog().withKeyspace("rows", own));
    rows = store.keyspace("rows");
  }

  private void loadAndOverwrite(int keys, int overwrites) {
    write(keys, new AtomicInteger()::getAndIncrement);
    write(overwrites, () -> random.nextInt(keys));
  }

  private void write(int count, IntSupplier nextRow) {
    for (int done = 0; done < count; done++) {
      int row = nextRow.getAsInt();
      rows.put(Rows.key(row), Rows.value(row, 0, VALUE_BYTES));
      machine.pass(TimeUnit.MICROSECONDS.toNanos(100));
    }
    store.flush();
    store.awaitCompaction();
  }
}
