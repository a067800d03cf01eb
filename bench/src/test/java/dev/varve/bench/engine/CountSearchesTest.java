package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import dev.varve.planner.SearchCost;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each engine's counts, on a tree of one run beneath a memtable. */
class CountSearchesTest {
  private static final int ROWS = 1024;
  private static final Durability DURABILITY = Durability.PROCESS_CRASH;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void countsWhatAGetDoesAndLeavesTheTreeAlone(EngineKind kind) {
    Dataset dataset = new Dataset(ROWS, 20, 400, 1);
    EngineSettings settings =
        new EngineSettings(16 << 20, ReadMode.BUFFERED, Compression.NONE, DURABILITY);
    try (Engine engine = kind.open(folder.resolve("store"), settings)) {
      put(engine, Writes::sequential, dataset, ROWS);
      engine.flush();
      engine.awaitCompaction();
      put(engine, Writes::sequential, dataset, 600); // Enough for Varve to build its filter.
      Shape before = engine.shape();

      SearchCounts inMemtable = countGet(engine, dataset, 100);
      SearchCounts inTable = countGet(engine, dataset, 900);

      int filters = kind == EngineKind.LMDB ? 0 : 1;
      assertThat(inMemtable.memtableProbes()).isEqualTo(filters);
      assertThat(inMemtable.tableProbes()).isZero();
      assertThat(inTable.tableProbes()).isEqualTo(filters);
      assertThat(inMemtable.comparisons()).isBetween(4L, 40L);
      assertThat(inTable.comparisons()).isBetween(1L, 40L);
      if (kind == EngineKind.VARVE) {
        assertThat(inTable.headComparisons()).isPositive();
      } else {
        assertThat(inTable.headComparisons()).isNull();
      }
      assertThat(engine.searchModel(dataset.rowBytes()).runs())
          .extracting(SearchCost.Run::entries)
          .containsExactly((double) ROWS);
      assertThat(engine.shape())
          .usingRecursiveComparison()
          .ignoringFields("cachedBytes")
          .isEqualTo(before);
      assertThat(folder.toFile().list()).containsExactly("store");
    }
  }

  private static void put(Engine engine, Workload workload, Dataset dataset, int rows) {
    try (Client client = engine.newClient(DURABILITY)) {
      Workload.Operation put = workload.bind(client, dataset, new SplittableRandom(1));
      IntStream.range(0, rows).forEach(_ -> put.run());
    }
  }

  private static SearchCounts countGet(Engine engine, Dataset dataset, int row) {
    byte[] value = dataset.newValue();
    return engine.countSearches(client ->
        dataset.checkValue(row, value, client.get(dataset.key(row, dataset.newKey()), value)));
  }
}
