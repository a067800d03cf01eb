package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.error.ValueTooLargeException;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No number of operands or range deletes fills the heap, or stops the background. */
class HotKeyHeapTest {
  private static final byte[] HOT = key(7);

  /** Adds the first eight bytes of operands of any length, and cannot combine them. */
  private static final class PlainSum implements Merger {
    @Override
    public String name() {
      return "plain sum";
    }

    @Override
    public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
      return key(
          (base == null ? 0 : numberOf(base)) + operands.stream().mapToLong(Rows::numberOf).sum());
    }
  }

  /** Each would take several times the heap if it were held whole. */
  enum Work {
    MANY_OPERANDS(Merger.longSum()) {
      @Override
      void run(Store store, Keyspace rows) {
        addUp(store, rows, 1_000_000, (batch, _) -> batch.merge(rows, HOT, key(1)));
      }
    },
    OPERANDS_THAT_CANNOT_BE_COMBINED(new PlainSum()) {
      @Override
      void run(Store store, Keyspace rows) {
        addUp(store, rows, 1_000_000, (batch, _) -> batch.merge(rows, HOT, key(1)));
        assertThat(rows.estimateRows()).isOne();
      }
    },
    OPERANDS_THAT_EXPIRE_APART(Merger.longSum()) {
      @Override
      void run(Store store, Keyspace rows) {
        Instant far = Instant.ofEpochSecond(1L << 40);
        addUp(
            store,
            rows,
            1_000_000,
            (batch, i) -> batch.merge(rows, HOT, key(1), far.plusMillis(i)));
      }
    },
    LARGE_OPERANDS(new PlainSum()) {
      @Override
      void run(Store store, Keyspace rows) {
        byte[] operand = Arrays.copyOf(key(1), 500_000);
        addUp(store, rows, 200, (batch, _) -> batch.merge(rows, HOT, operand));
      }
    },
    A_VALUE_ABOVE_THE_LIMIT(Merger.append()) {
      @Override
      void run(Store store, Keyspace rows) {
        byte[] operand = new byte[100_000];
        IntStream.range(0, 2700).forEach(_ -> rows.merge(HOT, operand));
        rows.put(key(8), key(8));
        rows.compact(Range.all());
        String[] message = {"too large", "rows", "268435456", "0000000000000007"};
        assertThatThrownBy(() -> rows.get(HOT))
            .isInstanceOf(ValueTooLargeException.class)
            .hasMessageContainingAll(message);
        assertThat(rows.contains(HOT)).isTrue();
        try (Cursor cursor = rows.cursor(Range.all())) {
          assertThat(cursor.next()).isTrue();
          assertThat(cursor.key()).isEqualTo(HOT);
          assertThatThrownBy(cursor::value).hasMessageContainingAll(message);
          assertThat(cursor.next()).isTrue();
          assertThat(cursor.value()).isEqualTo(key(8));
        }
        rows.put(HOT, key(1));
        assertThat(rows.get(HOT)).isEqualTo(key(1));
      }
    },
    A_VALUE_TOO_LARGE_FOR_THE_HEAP(Merger.append()) {
      @Override
      void run(Store store, Keyspace rows) {
        byte[] operand = new byte[10_000];
        IntStream.range(0, 2500).forEach(_ -> rows.merge(HOT, operand));
        rows.put(key(8), key(8));
        rows.compact(Range.all());
        assertThat(rows.contains(HOT)).isTrue();
        assertThat(store.<Boolean>transact(_ -> rows.contains(HOT))).isTrue();
        try (Cursor cursor = rows.cursor(Range.all())) {
          assertThat(List.of(cursor.previous(), cursor.previous())).containsOnly(true);
          assertThat(cursor.key()).isEqualTo(HOT);
        }
        assertThatThrownBy(() -> rows.get(HOT))
            .isInstanceOf(ValueTooLargeException.class)
            .hasMessageContainingAll("too large", "rows", "heap", "0000000000000007");
      }
    },
    /** The snapshot makes flushes and compactions keep them all. */
    RANGE_DELETES(Merger.append()) {
      @Override
      void run(Store store, Keyspace rows) {
        int count = 300_000;
        IntStream.range(0, 2000).forEach(i -> rows.put(key(i * 301L), HOT));
        store.flush();
        try (Snapshot before = store.snapshot()) {
          for (int first = 0; first < 3; first++) {
            Batch batch = new Batch();
            for (long i = first; i < count + 1000; i += 3) {
              batch.deleteRange(rows, Range.between(key(2 * i), key(2 * i + 1)));
            }
            store.write(batch);
          }
          assertThat(count(rows)).isEqualTo(1000);
          rows.compact(Range.all());
          assertThat(count(rows)).isEqualTo(1000);
          assertThat(count(before.view(rows))).isEqualTo(2000);
        }
        rows.compact(Range.all());
        assertThat(rows.estimateRows()).isEqualTo(1000);
      }
    };

    @SuppressWarnings("ImmutableEnumChecker")
    private final Merger merger;

    Work(Merger merger) {
      this.merger = merger;
    }

    abstract void run(Store store, Keyspace rows);

    public static void main(String[] arguments) {
      Work work = valueOf(arguments[0]);
      Options options =
          Options.defaults()
              .withKeyspace("rows", KeyspaceOptions.defaults().withMerger(work.merger));
      try (Store store = Store.open(Path.of(arguments[1]), options)) {
        work.run(store, store.keyspace("rows"));
        store.verify();
        System.out.println(store.stats().failure());
      }
    }

    private static long count(View view) {
      return view.scan(Range.all(), Stream::count);
    }

    private static void addUp(
        Store store, Keyspace rows, int count, BiConsumer<Batch, Integer> add) {
      Batch batch = new Batch();
      for (int i = 0; i < count; i++) {
        add.accept(batch, i);
        if (batch.sizeBytes() > 10_000 || i == count - 1) {
          store.write(batch);
          batch.clear();
        }
      }
      assertThat(rows.get(HOT)).isEqualTo(key(count));
      rows.compact(Range.all());
      assertThat(rows.get(HOT)).isEqualTo(key(count));
    }
  }

  @ParameterizedTest
  @EnumSource
  void fitsASmallHeap(Work work, @TempDir Path folder) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, "-Xmx32m", "-XX:+ExitOnOutOfMemoryError");

    assertThat(ChildJvm.run(ChildJvm.command(jvm, Work.class, work, folder)))
        .isEqualTo("Optional.empty");
  }
}
