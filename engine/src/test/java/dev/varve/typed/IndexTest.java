package dev.varve.typed;

import static dev.varve.testing.Rows.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.error.ConflictException;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.testing.Crowd;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexTest {
  record Order(String customer, long cents) {}

  private final Store store = Store.inMemory();
  private final StoreMap<Long, Order> orders = open(store);

  @AfterEach
  void close() {
    assertThat(store.stats().openHandles()).isZero();
    store.close();
  }

  @Test
  void aHandleWithoutTheIndexCannotWrite() {
    StoreMap<Long, Order> other = open(store);
    other.put(1L, new Order("ada", 1));
    Index<String, Long, Order> index = byCustomer(orders);
    Stream.<Runnable>of(
            () -> other.put(2L, new Order("ada", 1)), () -> other.remove(1L), other::clear)
        .forEach(write ->
            assertThatIllegalStateException()
                .isThrownBy(write::run)
                .withMessageContainingAll("index(\"customer\"", "dropIndex"));
    assertThat(other).isEqualTo(index.find("ada")).hasSize(1);

    other.dropIndex("customer");
    assertThatIllegalStateException().isThrownBy(() -> index.find("ada"));
    orders.put(2L, new Order("bob", 1));
    other.index("customer", Codec.strings(), order -> order.customer() + order.cents());
    assertThatIllegalStateException()
        .isThrownBy(() -> orders.put(2L, new Order("bob", 2)))
        .withMessageContaining("index(\"customer\"");
  }

  @Test
  void theIndexOfAClosedStoreIsNotTakenForDropped() {
    IndexEntries<String, Order> index;
    try (Store other = Store.inMemory()) {
      index = new IndexEntries<>(other, "orders", "customer", Codec.strings(), Order::customer);
    }
    assertThatIllegalStateException().isThrownBy(index::isDropped).withMessageContaining("closed");
  }

  @Test
  void aTransactionThatBeganBeforeTheIndexCannotCommitWithoutIt() {
    try (Transaction early = store.begin();
        Snapshot snapshot = store.snapshot()) {
      orders.in(early).put(1L, new Order("ada", 1));
      Index<String, Long, Order> index = byCustomer(orders);
      assertThatThrownBy(early::commit).isInstanceOf(ConflictException.class);
      assertThatIllegalStateException()
          .isThrownBy(() -> index.in(snapshot).find("ada"))
          .withMessageContaining("not built");
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> store.transact(_ -> byCustomer(orders)))
        .withMessageContaining("index cannot be part");
  }

  @Test
  void anotherFunctionIsRefused() {
    fill(50);
    byCustomer(orders);
    Stream.<Function<Order, String>>of(order -> order.customer() + "!", _ -> null)
        .forEach(function ->
            assertThatThrownBy(() -> open(store).index("customer", Codec.strings(), function))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("function has changed"));
  }

  @Test
  void aFunctionThatFailsChangesNothing() {
    fill(2500);
    Function<Order, Long> inverse = order -> 100 / (order.cents() - 2000);
    assertThatThrownBy(() -> orders.index("inverse", Codec.longs(), inverse))
        .isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() ->
            orders.<Long>index(
                "failing",
                Codec.longs(),
                _ -> {
                  throw new AssertionError();
                }))
        .isInstanceOf(AssertionError.class);
    assertThat(store.keyspaceNames()).containsExactly("orders", "varve.maps");

    orders.remove(2000L);
    Index<String, Long, Order> index = byCustomer(orders);
    orders.index("inverse", Codec.longs(), inverse);
    try (Transaction transaction = store.begin()) {
      StoreMap<Long, Order> joined = orders.in(transaction);
      assertThatThrownBy(() -> joined.put(1L, new Order("new", 2000)))
          .isInstanceOf(ArithmeticException.class);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> joined.put(1L, new Order("x".repeat(70_000), 1)))
          .withMessageContaining("index customer");
      transaction.commit();
    }
    assertThat(orders.get(1L)).isEqualTo(new Order("c1", 1));
    assertWhole(index);
  }

  @Test
  void aFunctionThatWritesItsOwnRowLeavesNoEntryBehind() {
    Index<String, Long, Order> index = byCustomer(orders);
    orders.compute(
        1L,
        (key, _) -> {
          orders.put(key, new Order("inner", 1));
          return new Order("outer", 1);
        });
    assertWhole(index);
  }

  @Test
  void theEntryIsThatOfTheValueAsItReadsBack() {
    Codec<String> lossy =
        Codec.of("lower", it -> bytes(it.toLowerCase(Locale.ROOT)), it -> new String(it, UTF_8));
    StoreMap<byte[], String> names = StoreMap.open(store, "names", Codec.bytes(), lossy);
    Index<String, byte[], String> index = names.index("name", Codec.strings(), it -> it);
    names.put(bytes("k"), "ADA");
    assertThat(index.find("ada").reversed().get(bytes("k"))).isEqualTo("ada");
  }

  @Test
  void clearingReadsRowsOnlyForAPartOfAnIndexedMap() {
    fill(5000);
    assertThat(changesOf(() -> orders.headMap(100L).clear())).isOne();
    Index<String, Long, Order> index = byCustomer(orders);
    orders.descendingMap().subMap(4000L, 200L).clear();
    assertThat(orders).hasSize(1100);
    assertWhole(index);
    assertThat(changesOf(orders::clear)).isEqualTo(2);
    assertWhole(index);
  }

  @Test
  void pagesCoverARangeOnceInEitherDirection() {
    fill(100);
    Index<Long, Long, Order> byTens =
        orders.index("tens", Codec.longs(), order -> order.cents() / 10);
    List<Long> middle = LongStream.range(20, 60).boxed().toList();
    for (int size : new int[] {1, 7, 40, 41}) {
      assertThat(keysOf(byTens.from(2L).until(6L), size)).isEqualTo(middle);
      assertThat(keysOf(byTens.descending().through(5L).from(2L).from(0L), size))
          .isEqualTo(middle.reversed());
    }
    assertThat(byTens.only(3L).page(10).next()).isEmpty();
    assertThat(byTens.from(6L).find(2L)).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> byTens.page(0));
  }

  @Test
  void aTokenShowsNothingAndServesOnlyItsQuery(@TempDir Path folder) {
    orders.putAll(
        Map.of(1L, new Order("secret", 1), 2L, new Order("secret", 2), 3L, new Order("zed", 3)));
    Index<String, Long, Order> index = byCustomer(orders);
    Index<String, Long, Order> twin = orders.index("twin", Codec.strings(), Order::customer);
    String token = index.only("secret").page(1).next().orElseThrow();
    assertThat(token).matches("[\\w-]+");
    assertThat(Base64.getUrlDecoder().decode(token)).asString(UTF_8).doesNotContain("secret");

    List<String> wrong = new ArrayList<>(List.of("no token!"));
    for (int i = 0; i < token.length() - 1; i++) {
      wrong.add(token.substring(0, i));
      wrong.add(
          token.substring(0, i) + (token.charAt(i) == 'A' ? 'B' : 'A') + token.substring(i + 1));
    }
    wrong.forEach(it ->
        assertThatIllegalArgumentException().isThrownBy(() -> index.only("secret").page(1, it)));
    for (var other :
        List.of(index, index.only("zed"), index.only("secret").descending(), twin.only("secret"))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> other.page(1, token))
          .withMessageContaining("token");
    }

    orders.remove(1L);
    store.checkpoint(folder);
    try (Store reader = Store.open(folder, Options.defaults().readOnly())) {
      assertThat(byCustomer(open(reader)).only("secret").page(9, token).rows())
          .containsOnlyKeys(2L);
      assertThatIllegalStateException()
          .isThrownBy(() -> open(reader).index("new", Codec.longs(), Order::cents))
          .withMessageContaining("read-only");
      assertThatIllegalStateException().isThrownBy(() -> open(reader).remove(9L));
    }
  }

  @Test
  void racingWritersKeepAnIndexThatIsBuiltMeanwhile() throws Exception {
    fill(5000);
    Crowd.Step write =
        random -> {
          long key = random.nextLong(random.nextBoolean() ? 5 : 5000);
          Order order = new Order("c" + random.nextInt(7), key);
          switch (random.nextInt(5)) {
            case 0 -> orders.remove(key);
            case 1 -> orders.merge(key, order, (old, _) -> new Order(old.customer() + "+", key));
            case 2 -> orders.subMap(key, key + 3).clear();
            case 3 -> orders.tailMap(key).pollFirstEntry();
            default -> orders.put(key, order);
          }
        };
    new Crowd(1)
        .meanwhile(3, write)
        .repeat(
            1,
            5,
            _ -> {
              Index<String, Long, Order> index = byCustomer(orders);
              try (Snapshot snapshot = store.snapshot()) {
                assertThat(index.in(snapshot).page(9999).rows()).isEqualTo(orders.in(snapshot));
              }
            })
        .run();
    assertWhole(byCustomer(orders));
  }

  @Test
  void racingMergesOfOneKeyLoseNothing() throws Exception {
    StoreMap<String, Long> counts = StoreMap.open(store, "counts", Codec.strings(), Codec.longs());
    new Crowd(1).repeatVirtually(50, 100, _ -> counts.merge("k", 1L, Long::sum)).run();
    assertThat(counts).containsExactly(entry("k", 5000L));
  }

  @Test
  void anIteratorHoldsNothingAndGoesOnThroughWrites() {
    fill(3000);
    List<Long> seen = new ArrayList<>();
    for (long key : orders.keySet()) {
      seen.add(key);
      orders.remove(key);
      orders.put(-key - 1, new Order("behind", 0));
      if (key % 1000 == 0) {
        store.keyspace("orders").compact(Range.all());
        assertThat(store.stats().openHandles()).isZero();
      }
    }
    assertThat(seen).isEqualTo(LongStream.range(0, 3000).boxed().toList());
    assertThat(orders.values().parallelStream().count()).isEqualTo(3000);
  }

  @Test
  void racingPollsTakeEachRowOnce() throws Exception {
    fill(24_000);
    Set<Long> taken = ConcurrentHashMap.newKeySet();
    new Crowd(1)
        .repeat(4, 3000, _ -> taken.add(orders.pollFirstEntry().getKey()))
        .repeat(4, 3000, _ -> taken.add(orders.pollLastEntry().getKey()))
        .run();
    assertThat(taken).hasSize(24_000);
  }

  @Test
  void aParallelStreamStaysInItsTransaction() {
    store.transact(_ -> {
      fill(20_000);
      for (Collection<?> view : List.of(orders.keySet(), orders.values(), orders.entrySet())) {
        assertThat(view.parallelStream().mapToInt(_ -> 1).sum()).isEqualTo(20_000);
        assertThat(view.spliterator().trySplit()).isNull();
      }
      return orders;
    });
  }

  private long changesOf(Runnable write) {
    long before = store.sequence();
    write.run();
    return store.sequence() - before;
  }

  private void fill(int count) {
    orders.putAll(
        LongStream.range(0, count)
            .boxed()
            .collect(Collectors.toMap(it -> it, it -> new Order("c" + it % 7, it))));
  }

  /** A read skips an entry that has no row, so the entries are counted too. */
  private void assertWhole(Index<String, Long, Order> index) {
    assertThat(index.page(9999).rows()).isEqualTo(orders);
    assertThat(store.keyspace("varve.index:orders:customer").count(IndexEntries.ALL))
        .isEqualTo(orders.size());
  }

  private static List<Long> keysOf(Index<?, Long, Order> index, int size) {
    List<Long> keys = new ArrayList<>();
    String token = null;
    do {
      Page<Long, Order> page = index.page(size, token);
      assertThat(page.rows()).hasSizeBetween(1, size);
      keys.addAll(page.rows().keySet());
      token = page.next().orElse(null);
    } while (token != null);
    return keys;
  }

  private static StoreMap<Long, Order> open(Store store) {
    return StoreMap.open(store, "orders", Codec.longs(), Codec.tuple(Order.class));
  }

  private static Index<String, Long, Order> byCustomer(StoreMap<Long, Order> map) {
    return map.index("customer", Codec.strings(), Order::customer);
  }
}
