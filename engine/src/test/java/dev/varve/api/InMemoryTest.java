package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.BulkWriter;
import dev.varve.ChangeFeed;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.backup.Backups;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InMemoryTest {
  private static final int ROWS = 3000;

  @TempDir Path folder;

  /** The first store of a budget decides how all read in batches, so either may come first. */
  @ParameterizedTest
  @EnumSource
  void itSharesABudgetWithAStoreOnDisk(ReadMode mode) throws Exception {
    Options options = Options.defaults().withReadMode(mode).withBudget(Budget.ofBytes(16 << 20));
    try (Store memory = Store.inMemory(options);
        Store disk = Store.open(folder.resolve("second"), options)) {
      fillAndRead(memory);
      fillAndRead(disk);
    }
    try (Store disk = Store.open(folder.resolve("first"), options);
        Store memory = Store.inMemory(options);
        Store other = Store.inMemory(options)) {
      fillAndRead(memory);
      assertThat(disk.keyspaceNames()).isEqualTo(other.keyspaceNames()).isEmpty();
    }
  }

  @Test
  void rowsGoToAndFromADiskWhenAskedTo() {
    try (Store store = Store.inMemory(Options.defaults().withChangeRetention(1 << 20));
        BulkWriter writer = BulkWriter.create(folder.resolve("bulk"), Options.defaults(), "rows")) {
      store.keyspace("rows").put(key(1), value(1, 7, 100));
      writer.put(key(2), value(2, 8, 100));
      store.keyspace("rows").ingest(writer.finish());
      store.checkpoint(folder.resolve("checkpoint"));
      Backups backups = Backups.at(folder.resolve("backups"));
      backups.restore(backups.take(store), folder.resolve("restored"));
      try (ChangeFeed feed = store.changes(0)) {
        assertThat(feed.poll(Duration.ofMinutes(1)).changes().getFirst().key()).isEqualTo(key(1));
      }
    }
    for (String name : List.of("checkpoint", "restored")) {
      try (Store copy = Store.open(folder.resolve(name))) {
        assertThat(Rows.versions(copy.keyspace("rows")))
            .containsExactly(entry(1L, 7L), entry(2L, 8L));
      }
    }
  }

  @Test
  void itIsAlwaysNew() {
    for (Options options : List.of(Options.defaults().readOnly(), Options.defaults().mustExist())) {
      assertThatIllegalArgumentException().isThrownBy(() -> Store.inMemory(options));
    }
  }

  @Test
  void itChangesNoFile() throws Exception {
    assumeTrue(ChildJvm.succeeds(List.of("strace", "-o", "/dev/null", "true")));
    Path trace = folder.resolve("trace");
    List<String> strace =
        List.of("strace", "-f", "-e", "trace=%file,fsync,fdatasync", "-o", trace.toString());
    ChildJvm.run(ChildJvm.behind(strace, ChildJvm.command(Child.class)));

    List<String> calls = Files.readAllLines(trace);
    assertThat(calls).anyMatch(it -> it.contains(Child.START));
    assertThat(calls.stream().dropWhile(it -> !it.contains(Child.START)))
        .noneMatch(
            it -> it.matches(".*(O_CREAT|O_WRONLY|O_RDWR|sync\\(|mkdir|rename|varve\\.memory).*"));
  }

  static final class Child {
    static final String START = "/from-here-on";

    public static void main(String[] args) throws Exception {
      var _ = net.jpountz.lz4.LZ4Factory.nativeInstance(); // It unpacks its library, once.
      var _ = Files.exists(Path.of(START));
      try (Store store = Store.inMemory()) {
        fillAndRead(store);
      }
    }
  }

  private static void fillAndRead(Store store) throws Exception {
    Keyspace rows = store.keyspace("rows", KeyspaceOptions.defaults().withValueSeparation(4000));
    for (int version = 0; version < 3; version++) {
      for (int i = 0; i < ROWS; i++) {
        rows.put(key(i), value(i, version, 2 * i));
      }
      store.flush();
    }
    rows.compact(Range.all());
    store.verify();
    List<byte[]> keys = IntStream.range(0, ROWS / 2).mapToObj(i -> key(2L * i)).toList();
    assertThat(rows.getAll(keys)).doesNotContainNull();
    FutureTask<Map<Long, Long>> versions = new FutureTask<>(() -> Rows.versions(rows));
    Thread.startVirtualThread(versions);
    assertThat(versions.get().values()).hasSize(ROWS).containsOnly(2L);
  }
}
