package dev.varve.bench.count;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.count.SearchCounter.Event;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.block.Block;
import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memtable.MemtableCursor;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The counts of searches whose number of steps is known. */
class CountingLoaderTest {
  /** A binary search among 2^n - 1 keys takes exactly n steps unless it stops early. */
  record Searches() implements Supplier<Map<String, SearchCounts>> {
    @Override
    public Map<String, SearchCounts> get() {
      Key absent = key(1);
      KeyIndex files = new KeyIndex(evenKeys(127));
      KeyIndex crowded =
          new KeyIndex(
              Stream.concat(
                      IntStream.range(0, 127).mapToObj(i -> crowdedKey(2 * i)), Stream.of(key(255)))
                  .toList());
      try (OffHeap memory = new OffHeap()) {
        Page page = memory.page();
        BlockBuilder builder = new BlockBuilder(page);
        evenKeys(63).forEach(key -> builder.add(key, Kind.PUT, 0, 0, 0));
        Block block = new Block();
        block.open(page.address() + builder.finish());
        MemtableCursor memtable = memory.memtableOf(evenKeys(31));
        return Map.of(
            "keys", SearchCounter.during(() -> assertThat(absent.isBefore(key(2))).isTrue()),
            "file", SearchCounter.during(() -> files.firstAbove(absent)),
            "crowded file", SearchCounter.during(() -> crowded.firstAbove(crowdedKey(1))),
            "block", SearchCounter.during(() -> block.search(absent)),
            "memtable", SearchCounter.during(() -> memtable.find(absent)),
            "tie", SearchCounter.during(() -> memtable.find(key(30))),
            "probe", SearchCounter.during(() -> BloomFilter.mayContain(page.address(), 1, 6, 0)),
            "other thread",
                SearchCounter.during(() ->
                    CompletableFuture.runAsync(
                            () -> files.firstAbove(absent), it -> new Thread(it).start())
                        .join()));
      }
    }

    private static List<Key> evenKeys(int count) {
      return IntStream.range(0, count).mapToObj(i -> key(2 * i)).toList();
    }

    /** Beside one distant key, all of these fall into the first bucket of an index. */
    private static Key crowdedKey(int number) {
      return Key.of(new byte[] {'k', 0, 0, (byte) number});
    }

    private static Key key(int number) {
      return Key.of(new byte[] {'k', (byte) number});
    }
  }

  @Test
  void everyStepOfASearchIsCountedOnce() {
    Map<String, SearchCounts> counts = CountingLoader.run(new Searches());
    assertThat(counts)
        .containsEntry("keys", new SearchCounts(1, 0L, 0, 0))
        // The shared prefix, the two ends of the buckets, the bucket's keys, and the head found.
        .containsEntry("file", new SearchCounts(1 + 2 + 0 + 1, 3L, 0, 0))
        .containsEntry("crowded file", new SearchCounts(1 + 2 + 7 + 1, 10L, 0, 0))
        .containsEntry("block", new SearchCounts(1 + 6, 6L, 0, 0))
        .containsEntry("memtable", new SearchCounts(5, 5L, 0, 0))
        .containsEntry(
            "tie", new SearchCounts(2, 1L, 0, 0)) // The middle key: its head, then all of it.
        .containsEntry("probe", new SearchCounts(0, 0L, 1, 0))
        .containsEntry("other thread", new SearchCounts(0, 0L, 0, 0));
  }

  @Test
  void theShippedClassesCannotBeCounted() {
    assertThatThrownBy(new Searches()::get).hasMessageContaining("CountingLoader");
  }

  @Test
  void aSiteThatIsGoneOrAmbiguousIsAnError() throws IOException {
    byte[] key;
    try (InputStream file = Key.class.getResourceAsStream("Key.class")) {
      key = file.readAllBytes();
    }
    for (String method : List.of("renamed(", "sharedPrefix(")) {
      Site site = new Site("entry.Key", method, _ -> true, Event.KEY_COMPARISON);
      assertThatThrownBy(() -> site.instrument(key))
          .isInstanceOf(BenchException.class)
          .hasMessageContainingAll("cannot count", method);
    }
  }
}
