package dev.varve.api;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EverydayCallsTest extends OpenStore {
  private static final Instant LATER = Instant.parse("2999-01-01T00:00:00Z");
  private static final byte[] KEY = bytes("k");

  @Test
  void conditionalWritesApplyOnlyToTheExpectedRow() {
    assertThat(rows.putIfAbsent(KEY, bytes("a"))).isTrue();
    assertThat(rows.putIfAbsent(KEY, bytes("b"))).isFalse();
    assertThat(rows.compareAndSet(KEY, null, bytes("b"))).isFalse();
    assertThat(rows.compareAndSet(KEY, bytes(""), bytes("b"))).isFalse();
    assertThat(rows.get(KEY)).isEqualTo(bytes("a"));
    assertThat(rows.compareAndSet(KEY, bytes("a"), bytes(""))).isTrue();
    assertThat(rows.compareAndSet(KEY, bytes(""), null)).isTrue();
    assertThat(rows.entry(KEY)).isNull();

    rows.put(KEY, bytes("expired"), Instant.EPOCH);
    assertThat(rows.putIfAbsent(KEY, bytes("c"))).isTrue();
    assertThat(rows.entry(KEY).expiresAt()).isEmpty();
  }

  @Test
  void anUpdateKeepsTheExpiry() {
    rows.put(KEY, bytes("a"), LATER);
    store.flush();
    assertThat(rows.update(KEY, _ -> bytes("b"))).isEqualTo(bytes("b"));
    assertThat(rows.compareAndSet(KEY, bytes("b"), bytes("c"))).isTrue();
    assertThatIllegalStateException()
        .isThrownBy(() ->
            rows.update(
                KEY,
                _ -> {
                  throw new IllegalStateException();
                }));

    Entry row = rows.entry(KEY);
    assertThat(row).isEqualTo(rows.scan(Range.all(), Stream::toList).getFirst());
    assertThat(row.value()).isEqualTo(bytes("c"));
    assertThat(row.expiresAt()).contains(LATER);
    assertThat(rows.update(KEY, _ -> null)).isNull();
    assertThat(rows.contains(KEY)).isFalse();
  }

  @Test
  void anUpdateRunsAgainAfterAWriteOfAnyKind() {
    Keyspace lists =
        store.keyspace("lists", KeyspaceOptions.defaults().withMerger(Merger.append()));
    List<Path> file;
    try (BulkWriter writer =
        BulkWriter.create(folder.resolve("bulk"), Options.defaults(), "lists")) {
      writer.put(KEY, bytes("ingested"));
      file = writer.finish();
    }
    Map<String, Runnable> rivals =
        Map.of(
            "put", () -> lists.put(KEY, bytes("put")),
            "old+", () -> lists.merge(KEY, bytes("+")),
            "", () -> lists.deleteRange(Range.all()),
            "ingested", () -> lists.ingest(file));
    rivals.forEach((left, rival) -> {
      lists.put(KEY, bytes("old"));
      AtomicInteger runs = new AtomicInteger();
      lists.update(
          KEY,
          value -> {
            if (runs.getAndIncrement() == 0) {
              CompletableFuture.runAsync(rival).join();
            }
            return bytes((value == null ? "" : new String(value, UTF_8)) + "!");
          });
      assertThat(lists.get(KEY)).isEqualTo(bytes(left + "!"));
    });
  }

  @Test
  void racingUpdatesAndAddsLoseNothing() throws Exception {
    Keyspace sums = store.keyspace("sums", KeyspaceOptions.defaults().withMerger(Merger.longSum()));
    new Crowd(1)
        .repeat(3, 500, _ -> sums.add(KEY, 2))
        .repeat(3, 500, _ -> sums.update(KEY, it -> key(it == null ? 1 : Rows.numberOf(it) + 1)))
        .run();
    assertThat(sums.getLong(KEY)).isEqualTo(4500);
  }

  @Test
  void conditionalWritesJoinATransaction() {
    assertThatIllegalStateException()
        .isThrownBy(() ->
            store.transact(_ -> {
              rows.put(KEY, bytes("own"), LATER);
              assertThat(rows.putIfAbsent(KEY, bytes("b"))).isFalse();
              assertThat(rows.update(KEY, it -> it)).isEqualTo(bytes("own"));
              assertThat(rows.entry(KEY).expiresAt()).contains(LATER);
              assertThat(rows.count(Range.all())).isOne();
              throw new IllegalStateException();
            }));
    assertThat(rows.count(Range.all())).isZero();
  }

  @Test
  void aReaderRefusesAConditionalWriteThatWouldChangeNothing() {
    rows.put(KEY, KEY);
    try (Store reader = Store.open(folder.resolve("store"), Options.defaults().readOnly())) {
      assertThat(reader.isReadOnly()).isTrue();
      assertThatIllegalStateException()
          .isThrownBy(() -> reader.keyspace("rows").putIfAbsent(KEY, KEY));
    }
  }

  @Test
  void countersNeedASum() {
    Keyspace little =
        store.keyspace("little", KeyspaceOptions.defaults().withMerger(Merger.littleEndianSum()));
    assertThat(little.getLong(KEY)).isZero();
    little.add(KEY, 255);
    little.add(KEY, 1);
    assertThat(little.getLong(KEY)).isEqualTo(256);
    assertThat(little.get(KEY)).containsExactly(0, 1, 0, 0, 0, 0, 0, 0);
    little.put(KEY, KEY);
    assertThatIllegalStateException()
        .isThrownBy(() -> little.getLong(KEY))
        .withMessageContaining("8 bytes");

    Keyspace lists =
        store.keyspace("lists", KeyspaceOptions.defaults().withMerger(Merger.append()));
    for (Keyspace other : List.of(rows, lists)) {
      assertThatIllegalStateException()
          .isThrownBy(() -> other.add(KEY, 1))
          .withMessageContaining("longSum");
      assertThatIllegalStateException().isThrownBy(() -> other.getLong(KEY));
    }
  }

  @Test
  void rangesAgreeWithWhatAScanFinds() {
    byte[] longest = new byte[64 << 10];
    Arrays.fill(longest, (byte) -1);
    List<byte[]> keys =
        List.of(bytes(""), bytes("\0"), bytes("a"), bytes("a\0"), bytes("b"), longest);
    keys.forEach(key -> rows.put(key, KEY));
    List<Range> ranges = new ArrayList<>(List.of(Range.all()));
    for (byte[] key : keys) {
      Collections.addAll(
          ranges, Range.after(key), Range.from(key), Range.until(key), Range.prefix(key));
      assertThat(keys.stream().filter(Range.after(key)::contains))
          .containsExactlyElementsOf(
              keys.stream().filter(it -> Arrays.compareUnsigned(it, key) > 0).toList());
    }
    for (Range one : ranges) {
      for (Range other : ranges) {
        List<byte[]> both = keys.stream().filter(one::contains).filter(other::contains).toList();
        Range range = one.intersect(other);
        assertThat(rows.count(range)).isEqualTo(both.size());
        assertThat(rows.<List<byte[]>>scanBackward(range, found -> found.map(Entry::key).toList()))
            .containsExactlyElementsOf(both.reversed());
      }
    }
  }

  @Test
  void segmentsActAsArraysDo() {
    Keyspace lists =
        store.keyspace("lists", KeyspaceOptions.defaults().withMerger(Merger.sortedInts()));
    MemorySegment text = MemorySegment.ofArray(bytes("abcd123")).asReadOnly();
    IntFunction<MemorySegment> at = index -> text.asSlice(index, 1);
    lists.put(at.apply(0), at.apply(6));
    lists.merge(at.apply(0), at.apply(4));
    lists.put(at.apply(1), at.apply(4), LATER);
    lists.merge(at.apply(1), at.apply(5), Instant.EPOCH);
    store.write(
        new Batch()
            .put(lists, at.apply(2), at.apply(5))
            .merge(lists, at.apply(3), at.apply(6))
            .delete(lists, at.apply(2)));
    store.transact(_ -> {
      lists.put(at.apply(4), text);
      lists.delete(at.apply(4));
      return 0;
    });
    assertThatIllegalArgumentException().isThrownBy(() -> lists.merge(at.apply(0), text));

    byte[] seen = new byte[4];
    MemorySegment into = MemorySegment.ofArray(seen);
    try (Cursor cursor = lists.cursor(Range.all())) {
      assertThat(cursor.seekFloor(text)).isTrue();
      assertThat(cursor.value(into.asSlice(2))).isEqualTo(3);
      assertThat(cursor.key(into.asSlice(4))).isOne();
      assertThat(seen).containsOnly(0);
      assertThat(cursor.key(into) + cursor.value(into.asSlice(1))).isEqualTo(4);
      assertThat(seen).isEqualTo(bytes("a1,3"));
      assertThatIllegalArgumentException().isThrownBy(() -> cursor.key(text));
      assertThat(cursor.seek(text)).isTrue();
      assertThat(cursor.value()).isEqualTo(bytes("1"));
      assertThat(cursor.expiresAt()).contains(LATER);
      assertThat(cursor.seek(MemorySegment.ofArray(new byte[1 << 20]))).isTrue();
    }
    assertThat(lists.count(Range.all())).isEqualTo(3);
  }

  @Test
  void aSegmentThatCannotBeReadChangesNothing() {
    Keyspace sums = store.keyspace("sums", KeyspaceOptions.defaults().withMerger(Merger.longSum()));
    MemorySegment key = MemorySegment.ofArray(KEY);
    MemorySegment freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = arena.allocate(8);
    }
    Batch batch = new Batch().put(rows, KEY, KEY);
    assertThatIllegalStateException().isThrownBy(() -> batch.put(rows, key, freed));
    assertThatIllegalStateException().isThrownBy(() -> sums.merge(key, freed));
    assertThatIllegalStateException().isThrownBy(() -> rows.merge(key, key));
    assertThatIllegalArgumentException().isThrownBy(() -> sums.merge(key, key));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rows.delete(MemorySegment.ofArray(new byte[65_537])));

    store.write(batch.put(rows, bytes("l"), KEY));
    reopen();
    assertThat(rows.getAll(List.of(KEY, bytes("l")))).containsExactly(KEY, KEY);
    assertThat(store.keyspace("sums").count(Range.all())).isZero();
  }
}
