package dev.varve.typed;

import static dev.varve.testing.Rows.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Store;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecTest {
  enum Size {
    SMALL,
    LARGE {}
  }

  private record Point(int x, Double y) {}

  private record Row(
      String text, boolean flag, Size size, Point point, long count, Instant time, UUID id) {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Blob(byte[] bytes, int tail) {}

  private record Listing(long id, List<String> lines) {}

  private record Node(Node next) {}

  private static final List<String> TEXTS =
      List.of(
          "", "\0", "\0\0", "\1", "a", "a\0", "ab", "\u00e9", "\ufffd", "\uffff", "\ud83d\ude00");
  private static final List<Double> DOUBLES =
      List.of(Double.NEGATIVE_INFINITY, -1.5, -0.0, 0.0, Double.MIN_VALUE, 2.0, Double.NaN);
  private static final List<Instant> TIMES =
      List.of(Instant.MIN, Instant.EPOCH.minusNanos(1), Instant.EPOCH, Instant.MAX);
  private static final List<UUID> IDS =
      List.of(new UUID(-1, 5), new UUID(0, -1), new UUID(0, 0), new UUID(1, Long.MIN_VALUE));

  @Test
  void bytesSortAsTheirValuesDo() {
    check(Codec.strings(), TEXTS);
    check(Codec.longs(), List.of(Long.MIN_VALUE, -1L, 0L, 255L, 256L, Long.MAX_VALUE));
    check(Codec.ints(), List.of(Integer.MIN_VALUE, -1, 0, 255, 256, Integer.MAX_VALUE));
    check(Codec.doubles(), DOUBLES.stream().sorted().toList());
    check(Codec.instants(), TIMES);
    check(Codec.uuids(), IDS.stream().sorted().toList());
    check(
        Codec.bytes(),
        List.of(new byte[0], new byte[1], new byte[2], new byte[] {1}, new byte[] {-1}));
    check(
        Codec.tuple(Blob.class),
        List.of(new Blob(null, 9), new Blob(new byte[0], 9), new Blob(new byte[1], 0)));
  }

  @Test
  void recordsSortByTheirComponentsWithNullFirst() {
    Comparator<Point> points = Comparator.comparingInt(Point::x).thenComparing(Point::y, natural());
    Comparator<Row> order =
        Comparator.comparing(
                Row::text, Comparator.nullsFirst(Comparator.comparingInt(TEXTS::indexOf)))
            .thenComparing(Row::flag)
            .thenComparing(Row::size, natural())
            .thenComparing(Row::point, Comparator.nullsFirst(points))
            .thenComparingLong(Row::count)
            .thenComparing(Row::time, natural())
            .thenComparing(Row::id, natural());
    SplittableRandom random = new SplittableRandom(1);
    Supplier<Row> rows =
        () ->
            new Row(
                orNull(random, TEXTS),
                random.nextBoolean(),
                orNull(random, List.of(Size.values())),
                orNull(random, List.of(new Point(random.nextInt(-1, 1), orNull(random, DOUBLES)))),
                random.nextLong(-1, 1),
                orNull(random, TIMES),
                orNull(random, IDS));
    check(
        Codec.tuple(Row.class),
        Stream.generate(rows).limit(3000).distinct().sorted(order).toList());
  }

  @Test
  void theStoredFormIsFixed() {
    Codec<Row> codec = Codec.tuple(Row.class);
    Row row =
        new Row("a", true, Size.LARGE, new Point(-1, null), 2, Instant.EPOCH, new UUID(1, -1));
    assertThat(codec)
        .hasToString(
            "tuple(text:string?,flag:boolean,size:enum(SMALL,LARGE)?,point:tuple(x:int,y:double?)?,"
                + "count:long,time:instant?,id:uuid?)");
    assertThat(HexFormat.of().formatHex(codec.encode(row)))
        .isEqualTo(
            "01610001 01 0180000001 017fffffff00 8000000000000002 01800000000000000000000000 0180000000000000017fffffffffffffff"
                .replace(" ", ""));
    assertThat(Codec.strings().encode("\u00e9")).isEqualTo(bytes("\u00e9"));
    assertThat(Codec.strings().descending().encode("a")).containsExactly(~'a', ~0, ~1);
  }

  @Test
  void whatItCannotHoldIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.tuple(Listing.class))
        .withMessageContainingAll("lines", "List<java.lang.String>", "Codec.of");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.tuple(Node.class))
        .withMessageContaining("next");
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.tuple(Record.class));
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.strings().encode("\ud800"));
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.strings().decode(new byte[] {-1}));
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.ints().decode(new byte[8]));
  }

  @Test
  void aCodecOfOnesOwnKeepsNoOrder() {
    Codec<String> own = Codec.of("json v1", it -> bytes(it), it -> new String(it, UTF_8));
    try (Store store = Store.inMemory()) {
      StoreMap<Long, String> map = StoreMap.open(store, "map", Codec.longs(), own);
      map.put(1L, "one");
      assertThat(StoreMap.open(store, "map", Codec.longs(), own)).containsExactly(entry(1L, "one"));
      Stream.<Runnable>of(
              own::descending,
              () -> StoreMap.open(store, "other", own, own),
              () -> map.index("itself", own, it -> it))
          .forEach(call ->
              assertThatIllegalArgumentException()
                  .isThrownBy(call::run)
                  .withMessageContaining("does not keep order"));
      assertThat(store.keyspaceNames()).containsExactly("map", "varve.maps");
    }
  }

  private static <T> void check(Codec<T> codec, List<T> ascending) {
    for (int i = 0; i < ascending.size(); i++) {
      T value = ascending.get(i);
      for (Codec<T> either : List.of(codec, codec.descending())) {
        T decoded = either.decode(either.encode(value));
        assertThat(value instanceof Blob ? codec.encode(decoded) : decoded)
            .isEqualTo(value instanceof Blob ? codec.encode(value) : value);
      }
      if (i > 0) {
        assertThat(codec.comparator().compare(ascending.get(i - 1), value)).isNegative();
        assertThat(codec.descending().comparator().compare(ascending.get(i - 1), value))
            .isPositive();
      }
    }
    assertThat(codec.descending().descending()).hasToString(codec.toString());
  }

  private static <T extends Comparable<T>> Comparator<T> natural() {
    return Comparator.nullsFirst(Comparator.naturalOrder());
  }

  private static <T> T orNull(SplittableRandom random, List<T> choices) {
    return random.nextInt(4) == 0 ? null : choices.get(random.nextInt(choices.size()));
  }
}
