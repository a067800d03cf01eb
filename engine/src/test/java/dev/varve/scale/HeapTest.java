package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What the heap holds for tables is bounded, whatever their keys and however many blob files there
 * are.
 */
class HeapTest {
  @TempDir Path folder;

  /** Each writes and reads three times its heap in keys. */
  enum LongKeys {
    /** Neighbours differ only at the end, so a limit can hardly be shortened. */
    ONE_PREFIX(Integer.MAX_VALUE),

    /** No prefix is worth sharing either, so summaries must be dropped and read again. */
    A_PREFIX_FOR_EACH_FEW(3);

    private static final int ROWS = 6000;

    private final int rowsPerPrefix;

    LongKeys(int rowsPerPrefix) {
      this.rowsPerPrefix = rowsPerPrefix;
    }

    public static void main(String[] arguments) {
      LongKeys keys = valueOf(arguments[0]);
      try (Store store = Store.open(Path.of(arguments[1]), Options.defaults().withoutLog())) {
        Keyspace rows = store.keyspace("rows");
        IntStream.range(0, ROWS).forEach(row -> rows.put(keys.keyOf(row), key(row)));
        store.flush();
        IntStream.range(0, ROWS)
            .parallel()
            .forEach(row -> assertThat(rows.get(keys.keyOf(row))).isEqualTo(key(row)));
        long count = rows.scan(Range.from(keys.keyOf(1)), Stream::count);
        System.out.println(count);
      }
    }

    private byte[] keyOf(int row) {
      byte[] key = new byte[32 << 10];
      new SplittableRandom(row / rowsPerPrefix).nextBytes(key);
      return ByteBuffer.wrap(key)
          .putInt(0, row / rowsPerPrefix)
          .putInt(key.length - Integer.BYTES, row)
          .array();
    }
  }

  @ParameterizedTest
  @EnumSource
  void longKeysFitASmallHeap(LongKeys keys) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, "-Xmx48m", "-XX:+ExitOnOutOfMemoryError");
    assertThat(ChildJvm.run(ChildJvm.command(jvm, LongKeys.class, keys, folder))).isEqualTo("5999");
  }

  @Test
  void aTableRefersToABoundedNumberOfBlobFiles() {
    SteppedScheduler scheduler = new SteppedScheduler(1);
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(16 << 20))
            .withKeyspace("rows", KeyspaceOptions.defaults().withValueSeparation(50));
    Environment environment =
        new Environment(
            new SimulatedFileSystem(1), Platform.allocator(), _ -> scheduler, scheduler, 4096);
    try (Store store = Seams.open(Path.of("/store"), options, environment)) {
      for (int row = 0; row < 1200; row++) {
        long number = row * 7919L % 1200;
        store.keyspace("rows").put(key(number), value(number, 1, 100));
        store.flush();
        assertThat(Seams.engine(store).views.current().version().tables())
            .allMatch(table -> table.properties().blobs().size() <= 512);
      }
      assertThat(Rows.versions(store.keyspace("rows"))).hasSize(1200);
      assertThat(store.stats().blobBytesCopied()).isBetween(1L, store.stats().blobFileBytes());
    }
  }
}
