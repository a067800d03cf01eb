package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Writes at the very limits. Each case runs in a JVM of its own, which has the heap for it. */
class LargestWriteTest {
  private static final int MAX_VALUE_BYTES = 256 * Scale.MIB;
  private static final int MAX_BATCH_BYTES = 1 << 30;
  private static final Options OPTIONS =
      Options.defaults().withBudget(Budget.ofBytes(4L * MAX_BATCH_BYTES));

  @TempDir Path folder;

  @Test
  void aValueMayHave256MiB() throws Exception {
    run(LargestValue.class, "-Xmx2g");
  }

  @Test
  @EnabledIfSystemProperty(named = Scale.FULL, matches = "true", disabledReason = "Full size only")
  void aBatchMayHave1GiB() throws Exception {
    run(LargestBatch.class, "-Xmx6g");
  }

  private void run(Class<?> program, String heap) throws Exception {
    ChildJvm.run(ChildJvm.command(List.of(ChildJvm.NATIVE_ACCESS, heap), program, folder));
  }

  /** Mostly zeros, which keeps the tables small, with a mark of its place every so often. */
  private static byte[] marked(int length) {
    ByteBuffer value = ByteBuffer.allocate(length);
    for (int at = length - Integer.BYTES; at >= 0; at -= 10_007) {
      value.putInt(at, at);
    }
    return value.array();
  }

  /** The value goes through the log, a memtable, a table and a blob file. */
  static final class LargestValue {
    public static void main(String[] args) {
      byte[] value = marked(MAX_VALUE_BYTES);
      try (Store store = Store.open(Path.of(args[0]), OPTIONS)) {
        store.keyspace("rows").put(key(1), value);
        store.flush();
      }
      KeyspaceOptions separating = KeyspaceOptions.defaults().withValueSeparation(1000);
      try (Store store = Store.open(Path.of(args[0]), OPTIONS.withKeyspace("rows", separating))) {
        store.keyspace("rows").compact(Range.all());
        assertThat(store.stats().blobFileBytes()).isPositive();
        assertThat(Arrays.mismatch(store.keyspace("rows").get(key(1)), value)).isEqualTo(-1);
      }
    }
  }

  /** The write that would pass the limit is refused, and the rest commits and is replayed. */
  static final class LargestBatch {
    public static void main(String[] args) throws IOException {
      Path directory = Path.of(args[0], "store");
      byte[] value = marked(MAX_BATCH_BYTES / 8 - 100);
      Path crashed;
      try (Store store = Store.open(directory, OPTIONS)) {
        Keyspace rows = store.keyspace("rows");
        Batch batch = new Batch();
        IntStream.range(0, 8).forEach(row -> batch.put(rows, key(row), value));
        assertThatIllegalArgumentException()
            .isThrownBy(() -> batch.put(rows, key(8), new byte[1000]))
            .withMessageContaining("A batch");
        store.write(batch);
        crashed = Folders.copy(directory, Path.of(args[0], "crashed"));
      }
      try (Store store = Store.open(crashed, Options.defaults())) {
        Keyspace rows = store.keyspace("rows");
        for (int row = 0; row < 8; row++) {
          assertThat(Arrays.mismatch(rows.get(key(row)), value)).isEqualTo(-1);
        }
        assertThat(rows.contains(key(8))).isFalse();
      }
    }
  }
}
