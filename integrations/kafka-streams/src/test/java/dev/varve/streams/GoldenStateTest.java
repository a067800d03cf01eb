package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** State that earlier versions wrote must open whole. Its files are never written again. */
class GoldenStateTest {
  @TempDir Path folder;

  static List<Path> versions() throws IOException {
    try (Stream<Path> entries = Files.list(Path.of("src/test/golden"))) {
      return entries.filter(Files::isDirectory).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("versions")
  void everyStoreOpensWholeAndStaysSoThroughCompaction(Path golden) throws IOException {
    List<String> content = Files.readAllLines(golden.resolve(GoldenState.CONTENT));
    Path state = folder.resolve("copy");
    Task.copy(golden.resolve(GoldenState.TASK), state);

    assertThat(GoldenState.layout(state))
        .isEqualTo(Files.readAllLines(golden.resolve(GoldenState.LAYOUT)));
    assertHolds(state, Task.TRANSACTIONAL, content);

    for (StoreSupplier<?> supplier : GoldenState.STORES) {
      try (Store store = Store.open(GoldenState.folderOf(supplier, state))) {
        store.verify();
        store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
      }
    }
    assertHolds(state, Map.of(), content);
  }

  /** The golden files of a layout are written at its release. Until then these listings hold it. */
  @Test
  void theSameWritesAreLaidOutAsListed() throws IOException {
    Path today = folder.resolve("today");
    GoldenState.write(today);

    assertThat(today.resolve(GoldenState.CONTENT))
        .hasSameTextualContentAs(versions().getLast().resolve(GoldenState.CONTENT));
    assertThat(today.resolve(GoldenState.LAYOUT))
        .hasSameTextualContentAs(Path.of("src/test/resources/layout-2.txt"));
  }

  private static void assertHolds(Path state, Map<String, ?> guarantee, List<String> content) {
    List<String> found = new ArrayList<>();
    try (Task task = new Task(state, guarantee)) {
      for (StoreSupplier<?> supplier : GoldenState.STORES) {
        StateStore store = task.open(supplier.get());
        task.at(7);
        GoldenState.catchUp(store);
        found.addAll(GoldenState.content(store));
        try (KeyValueIterator<?, byte[]> rows = GoldenState.all(store)) {
          rows.forEachRemaining(
              row -> assertThat(lookUp(store, row.key)).as(store.name()).contains(row.value));
        }
      }
    }
    assertThat(found).isEqualTo(content);
  }

  /** A lookup builds a row's key, where a scan only takes it apart. */
  @SuppressWarnings("unchecked")
  private static List<byte[]> lookUp(StateStore store, Object key) {
    if (!(key instanceof Windowed<?> timed)) {
      return List.of(((KeyValueStore<Bytes, byte[]>) store).get((Bytes) key));
    }
    Bytes own = (Bytes) timed.key();
    long start = timed.window().start();
    if (store instanceof SessionStore<?, ?> sessions) {
      return List.of(
          ((SessionStore<Bytes, byte[]>) sessions).fetchSession(own, start, timed.window().end()));
    }
    return Task.valuesOf(((WindowStore<Bytes, byte[]>) store).fetch(own, start, start)).stream()
        .map(Task::bytes)
        .toList();
  }
}
