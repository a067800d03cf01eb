package dev.varve.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.workload.Workload.Operation;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueriesTest {
  private static final int ROWS = 23;
  private static final List<Workload> QUERIES =
      List.of(Queries::lookups, Queries::hotRows, Queries::fullScans);

  private final Dataset dataset = new Dataset(ROWS, 20, 100, 1);

  @ParameterizedTest
  @CsvSource({"VARVE, 0", "VARVE, 12", "ROCKSDB, 0", "ROCKSDB, 12"})
  void everyQueryFailsUntilTheLastRowIsInserted(
      EngineKind kind, int prefixBytes, @TempDir Path folder) {
    EngineSettings settings =
        new EngineSettings(1 << 20, ReadMode.BUFFERED, Compression.LZ4, Durability.PROCESS_CRASH);
    try (Engine engine = kind.open(folder, settings.withPrefixFilter(prefixBytes));
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      Operation insert = IndexedTables.inserts(client, dataset, new SplittableRandom(1));
      repeat(insert, ROWS - 1);
      engine.flush();
      for (Workload query : QUERIES) {
        assertThatThrownBy(() -> repeat(query.bind(client, dataset, new SplittableRandom(1)), 300))
            .isInstanceOf(BenchException.class);
      }

      insert.run();
      assertThat(QUERIES)
          .allSatisfy(query ->
              assertThat(repeat(query.bind(client, dataset, new SplittableRandom(1)), 300))
                  .isGreaterThanOrEqualTo(300));
      assertThat(insert.bytesWritten()).isEqualTo(ROWS * (12 + 100 + 3 * 20));
    }
  }

  private static int repeat(Operation operation, int times) {
    return IntStream.range(0, times).map(_ -> operation.run()).sum();
  }
}
