package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.options.Durability;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LmdbEngineTest {
  private static final byte[] MEBIBYTE = new byte[1 << 20];

  @TempDir Path folder;

  @Test
  void theFileGrowsBesideReads() {
    try (Engine engine = new LmdbEngine(folder);
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      putMebibytes(client, 0, 20);
      assertThat(engine.shape().levels().getFirst().bytes()).isGreaterThan(LmdbFile.GROWTH_BYTES);
      for (byte key = 0; key < 20; key++) {
        assertThat(client.get(new byte[] {key}, new byte[0])).isEqualTo(MEBIBYTE.length);
      }

      // The writer has read too, and another client reads throughout.
      AtomicBoolean isOver = new AtomicBoolean();
      CompletableFuture<Void> reader =
          CompletableFuture.runAsync(
              () -> {
                try (Client other = engine.newClient(Durability.PROCESS_CRASH)) {
                  do {
                    assertThat(other.get(new byte[] {7}, new byte[9])).isEqualTo(MEBIBYTE.length);
                  } while (!isOver.get());
                }
              },
              task -> new Thread(task).start());
      try {
        putMebibytes(client, 20, 80);
      } finally {
        isOver.set(true);
        reader.join();
      }
      assertThat(client.get(new byte[] {79}, new byte[0])).isEqualTo(MEBIBYTE.length);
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
