package dev.varve.typed;

import static dev.varve.testing.Rows.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedCodecsTest {
  enum State {
    NEW,
    PAID
  }

  enum MoreStates {
    NEW,
    PAID,
    SENT
  }

  enum MovedStates {
    PAID,
    NEW
  }

  record Price(long cents) {}

  record LongerPrice(long cents, String currency) {}

  record Order(String customer, State state, Price price) {}

  record Grown(
      String customer,
      MoreStates state,
      Price price,
      String note,
      int lines,
      double tax,
      boolean gift,
      long seen) {}

  record Renamed(String client, State state, Price price) {}

  record Retyped(Long customer, State state, Price price) {}

  record Shrunk(String customer, State state) {}

  record Moved(String customer, MovedStates state, Price price) {}

  record GrownInside(String customer, State state, LongerPrice price) {}

  record BoxedPrice(Long cents) {}

  record Boxed(String customer, State state, BoxedPrice price) {}

  record Strict(String customer, State state, Price price, String note) {
    Strict {
      requireNonNull(note, "note");
    }
  }

  private static final Order ORDER = new Order("ada", State.PAID, new Price(5));
  private static final Grown AS_GROWN =
      new Grown("ada", MoreStates.PAID, new Price(5), null, 0, 0, false, 0);

  @TempDir Path folder;
  private Store store;
  private StoreMap<Long, Order> orders;

  @BeforeEach
  void writeAnOrder() {
    store = Store.open(folder);
    orders = open(store, Order.class);
    orders.put(1L, ORDER);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aChangedRecordIsRefusedWithItsComponent() {
    store.close();
    store = Store.open(folder);
    Map.of(
            Renamed.class, "component customer has client in its place",
            Retyped.class, "component customer has another type",
            Shrunk.class, "component price is missing",
            Moved.class, "component state has lost or moved its constant NEW",
            GrownInside.class, "component price.currency is new",
            Boxed.class, "component price.cents has another type")
        .forEach((type, problem) ->
            assertRefused(() -> open(store, type), "values of the map orders", problem));
    assertRefused(
        () -> StoreMap.open(store, "orders", Codec.ints(), Codec.tuple(Grown.class)),
        "keys",
        "long",
        "int");
    assertRefused(
        () -> StoreMap.open(store, "orders", Codec.longs().descending(), Codec.tuple(Order.class)),
        "descending");
    assertThat(open(store, Order.class)).containsExactly(entry(1L, ORDER));
  }

  @Test
  void aValueThatGrewReadsOldRows() {
    try (Store reader = Store.open(folder, Options.defaults().readOnly())) {
      assertThat(open(reader, Grown.class).get(1L)).isEqualTo(AS_GROWN);
    }
    StoreMap<Long, Grown> grown = open(store, Grown.class);
    assertThat(grown.replace(1L, AS_GROWN, AS_GROWN)).isTrue();
    assertThat(grown.get(1L)).isEqualTo(AS_GROWN);

    // The older record would lose what it does not know.
    assertRefused(() -> open(store, Order.class), "SENT");
    assertRefused(() -> orders.put(2L, ORDER), "SENT");
    assertRefused(() -> orders.get(1L), "cannot be read");
  }

  @Test
  void aRecordThatRefusesOldRowsIsNotRecorded() {

    assertRefused(() -> open(store, Strict.class), "map orders", "note");
    assertThat(open(store, Order.class).put(1L, ORDER)).isEqualTo(ORDER);
  }

  @Test
  void aKeyOrAnIndexCannotGrow() {
    StoreMap.open(store, "prices", Codec.tuple(Price.class), Codec.longs());
    assertRefused(
        () -> StoreMap.open(store, "prices", Codec.tuple(LongerPrice.class), Codec.longs()),
        "currency is new");
    orders.index("price", Codec.tuple(Price.class), Order::price);
    assertRefused(
        () -> orders.index("price", Codec.tuple(LongerPrice.class), _ -> null),
        "index price",
        "currency is new");
    assertThat(orders.put(1L, ORDER)).isEqualTo(ORDER);
  }

  @Test
  void aCodecOfOnesOwnIsKnownByItsName() {
    Function<String, StoreMap<Long, byte[]>> open =
        name ->
            StoreMap.open(
                store, "a map\n", Codec.longs(), Codec.<byte[]>of(name, it -> it, it -> it));
    open.apply("a (b), c:\n\u00e9?").put(1L, new byte[1]);
    assertThat(open.apply("a (b), c:\n\u00e9?")).hasSize(1);
    assertRefused(() -> open.apply("other"), "custom(other)");
  }

  @Test
  void rowsFromBeforeTheMapAreTakenOnlyAsTheyAre() {
    store.keyspace("raw").put(bytes("12345678"), bytes("v"));
    assertRefused(
        () -> StoreMap.open(store, "raw", Codec.longs(), Codec.strings()), "no map has written");
    assertThat(StoreMap.open(store, "raw", Codec.strings(), Codec.strings()))
        .containsExactly(entry("12345678", "v"));
  }

  @Test
  void aDroppedMapLeavesNothing() {
    orders.index("customer", Codec.strings(), Order::customer);
    store.dropKeyspace("orders");
    StoreMap<Long, Price> prices = open(store, Price.class);
    prices.put(1L, new Price(1));
    assertThatIllegalStateException().isThrownBy(() -> orders.dropIndex("customer"));
    assertThat(prices.index("customer", Codec.longs(), Price::cents).page(9).rows()).hasSize(1);

    StoreMap.drop(store, "orders");
    StoreMap.drop(store, "orders");
    assertThatIllegalStateException().isThrownBy(() -> prices.put(1L, new Price(1)));
    assertThat(store.keyspaceNames()).containsExactly("varve.maps");
    assertThat(store.keyspace("varve.maps").count(Range.all())).isZero();
  }

  @Test
  void aMapThatIsOpenedInAnUndoneTransactionStays() {
    List<StoreMap<Long, Long>> opened = new ArrayList<>();
    assertThatIllegalStateException()
        .isThrownBy(() ->
            store.transact(_ -> {
              opened.add(StoreMap.open(store, "late", Codec.longs(), Codec.longs()));
              opened.getFirst().put(1L, 1L);
              throw new IllegalStateException();
            }));
    assertRefused(() -> StoreMap.open(store, "late", Codec.longs(), Codec.ints()), "long");
    assertThat(opened.getFirst()).isEmpty();
    store.transact(_ -> StoreMap.open(store, "later", Codec.longs(), Codec.longs()).put(1L, 2L));
    assertThat(StoreMap.open(store, "later", Codec.longs(), Codec.longs())).containsEntry(1L, 2L);
  }

  @Test
  void theRecordHasAFixedFormAndALaterOneIsRefused() {
    orders.index("by customer", Codec.strings().descending(), Order::customer);
    Keyspace catalog = store.keyspace("varve.maps");
    String record =
        """
        format 1
        key long
        value tuple(customer:string?,state:enum(NEW,PAID)?,price:tuple(cents:long)?)
        index by+customer descending(string)\
        """;
    assertThat(catalog.get(bytes("orders"))).asString(UTF_8).isEqualTo(record);
    assertThat(store.keyspaceNames()).contains("varve.index:orders:by+customer");

    for (String other : List.of(record.replace("1", "2"), record.replace("))", ")") + "(", "")) {
      catalog.put(bytes("orders"), bytes(other));
      assertRefused(() -> open(store, Order.class), "later release");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StoreMap.open(store, "varve.maps", Codec.bytes(), Codec.bytes()));
  }

  private static <R extends Record> StoreMap<Long, R> open(Store store, Class<R> type) {
    return StoreMap.open(store, "orders", Codec.longs(), Codec.tuple(type));
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(call)
        .withMessageContainingAll(words);
  }
}
