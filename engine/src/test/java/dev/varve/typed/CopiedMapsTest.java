package dev.varve.typed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.internal.tools.FileTools;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a copy that has only some of a map's rows, the codecs still hold and the indexes agree. */
class CopiedMapsTest {
  private static final int ROWS = 300;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"a", "k100", "k250", "t", "z"})
  void shardsAreCutAndJoinedByTheKeysOfTheRows(String cut) {
    byte[] bound = Codec.strings().encode(cut);
    try (Store whole = Store.inMemory()) {
      fill(whole);
      Store.combine(Map.of(whole, Range.until(bound)), folder.resolve("low"));
      Store.combine(Map.of(whole, Range.from(bound)), folder.resolve("high"));
      try (Store low = Store.open(folder.resolve("low"));
          Store high = Store.open(folder.resolve("high"))) {
        assertAgrees(low, people(whole).headMap(cut));
        assertAgrees(high, people(whole).tailMap(cut));
        Store.combine(
            Map.of(low, Range.until(bound), high, Range.from(bound)), folder.resolve("joined"));
      }
      try (Store joined = Store.open(folder.resolve("joined"))) {
        assertAgrees(joined, people(whole));
      }
    }
  }

  @Test
  void shardsWithDifferentMapsAreRefused() {
    List<Consumer<Store>> others =
        List.of(
            store -> store.keyspace("people"),
            CopiedMapsTest::people,
            store -> StoreMap.open(store, "people", Codec.longs(), Codec.longs()));
    byte[] bound = Codec.strings().encode("m");
    Path target = folder.resolve("joined");
    for (Consumer<Store> other : others) {
      try (Store low = Store.inMemory();
          Store high = Store.inMemory()) {
        fill(low);
        other.accept(high);
        assertThatIllegalArgumentException()
            .isThrownBy(() ->
                Store.combine(Map.of(low, Range.until(bound), high, Range.from(bound)), target))
            .withMessageContaining("The map people");
        assertThat(target).doesNotExist();
      }
    }
  }

  @Test
  void aSalvagedIndexHasEveryRow() throws IOException {
    Path damaged = folder.resolve("damaged");
    try (Store store = Store.inMemory()) {
      fill(store);
      List<Path> older = store.checkpoint(folder.resolve("older")).immutableFiles();
      StoreMap<String, City> people = people(store);
      byCity(people);
      people.put("last", new City("york"));
      // The table of the index's newest entry is lost.
      int lost = 0;
      for (Path table : store.checkpoint(damaged).immutableFiles()) {
        if (older.stream().noneMatch(it -> it.endsWith(table.getFileName()))
            && new String(Files.readAllBytes(table), ISO_8859_1).contains("varve.index:")) {
          Files.delete(table);
          lost++;
        }
      }
      assertThat(lost).isOne();
      new FileTools(Options.defaults().budget()).salvage(damaged, folder.resolve("rescued"));
      try (Store rescued = Store.open(folder.resolve("rescued"))) {
        assertAgrees(rescued, people);
      }
    }
  }

  record City(String name) {}

  private static void fill(Store store) {
    StoreMap<String, City> people = people(store);
    byCity(people);
    IntStream.range(0, ROWS)
        .forEach(i -> people.put("k%03d".formatted(i), new City(i % 50 == 49 ? "york" : "bath")));
  }

  private static void assertAgrees(Store store, Map<String, City> expected) {
    StoreMap<String, City> people = people(store);
    assertThat(people).isEqualTo(expected);
    Index<String, String, City> index = byCity(people);
    for (String city : List.of("bath", "york")) {
      assertThat(index.find(city).keySet())
          .containsExactlyElementsOf(
              expected.keySet().stream().filter(it -> expected.get(it).name.equals(city)).toList());
    }
  }

  private static StoreMap<String, City> people(Store store) {
    return StoreMap.open(store, "people", Codec.strings(), Codec.tuple(City.class));
  }

  private static Index<String, String, City> byCity(StoreMap<String, City> people) {
    return people.index("city", Codec.strings(), City::name);
  }
}
