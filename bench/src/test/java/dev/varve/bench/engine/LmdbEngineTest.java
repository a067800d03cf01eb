package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.options.Durability;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LmdbEngineTest {
  private static final byte[] MEBIBYTE = new byte[1 << 20];

  @TempDir Path folder;

  @Test
  void theFileGrowsUnlessAClientReadsIt() {
    try (Engine engine = new LmdbEngine(folder);
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      putMebibytes(client, 0, 20);
      assertThat(engine.shape().levels().getFirst().bytes()).isGreaterThan(LmdbFile.GROWTH_BYTES);
      for (byte key = 0; key < 20; key++) {
        assertThat(client.get(new byte[] {key}, new byte[0])).isEqualTo(MEBIBYTE.length);
      }

      assertThatThrownBy(() -> putMebibytes(client, 20, 40))
          .isInstanceOf(BenchException.class)
          .hasMessageContaining("while a client reads");
    }
  }

  @Test
  void aKeyThatIsTooLongIsRefusedWithAWayOut() {
    try (Engine engine = new LmdbEngine(folder);
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      assertThatThrownBy(() -> client.put(new byte[512], new byte[1]))
          .isInstanceOf(BenchException.class)
          .hasMessageContainingAll("511 bytes", "--engines");
    }
  }

  private static void putMebibytes(Client client, int fromKey, int toKey) {
    IntStream.range(fromKey, toKey).forEach(key -> client.put(new byte[] {(byte) key}, MEBIBYTE));
  }
}
