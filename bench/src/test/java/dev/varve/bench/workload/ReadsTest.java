package dev.varve.bench.workload;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Client.Direction;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Every kind of read, through every adapter, accepts the right rows and no others. */
@ParameterizedClass
@EnumSource(EngineKind.class)
class ReadsTest {
  private static final int ROWS = 20;
  private static final List<Workload> READS =
      List.of(
          Reads::point,
          Reads.batches(10),
          Reads::fullScans,
          Reads.ranges(Direction.FORWARD, 10),
          Reads.ranges(Direction.REVERSE, 10));

  private final Dataset dataset = new Dataset(ROWS, 20, 400, 1);
  @Parameter EngineKind kind;
  private Engine engine;
  private Client client;

  @BeforeEach
  void open(@TempDir Path folder) {
    engine =
        kind.open(
            folder,
            new EngineSettings(
                1 << 20, ReadMode.BUFFERED, Compression.LZ4, Durability.PROCESS_CRASH));
    client = engine.newClient(Durability.PROCESS_CRASH);
    for (int row = 0; row < ROWS - 1; row++) {
      put(row, valueOf(row));
    }
  }

  @AfterEach
  void close() {
    client.close();
    engine.close();
  }

  @Test
  void aMissingRowFailsUntilItIsWritten() {
    assertEveryReadFails();
    put(ROWS - 1, valueOf(ROWS - 1));
    READS.forEach(read -> assertThatCode(() -> repeat(read)).doesNotThrowAnyException());
  }

  @Test
  void aKeyBetweenTheRowsMustBeMissing() {
    repeat(Reads::missing);

    byte[] between = dataset.key(3, dataset.newKey());
    between[between.length - 1] = 'p';
    client.put(between, valueOf(3));

    assertThatThrownBy(() -> repeat(Reads::missing)).hasMessageContaining("beside row 3");
  }

  @Test
  void anotherRowsValueFails() {
    put(ROWS - 1, valueOf(0));
    assertEveryReadFails();
  }

  @Test
  void aShortValueFails() {
    put(ROWS - 1, Arrays.copyOf(valueOf(ROWS - 1), 399));
    assertEveryReadFails();
  }

  @Test
  void aDamagedTailFails() {
    byte[] value = valueOf(ROWS - 1);
    value[399] ^= 1;
    put(ROWS - 1, value);
    assertEveryReadFails();
  }

  private void assertEveryReadFails() {
    READS.forEach(
        read -> assertThatThrownBy(() -> repeat(read)).isInstanceOf(BenchException.class));
  }

  private void repeat(Workload read) {
    Workload.Operation operation = read.bind(client, dataset, new SplittableRandom(1));
    for (int i = 0; i < 500; i++) {
      operation.run();
    }
  }

  private byte[] valueOf(int row) {
    byte[] value = dataset.newValue();
    dataset.writeValue(row, row, value);
    return value;
  }

  private void put(int row, byte[] value) {
    byte[] key = dataset.newKey();
    dataset.key(row, key);
    client.put(key, value);
  }
}
