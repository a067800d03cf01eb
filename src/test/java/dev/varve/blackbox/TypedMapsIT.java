package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.typed.Codec;
import dev.varve.typed.Index;
import dev.varve.typed.StoreMap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TypedMapsIT {
  enum State {
    NEW,
    PAID
  }

  record Place(String city, int floor) {}

  record Order(
      String customer,
      State state,
      Instant placed,
      UUID id,
      double weight,
      boolean gift,
      Place place) {}

  private static final Order ORDER =
      new Order(
          "ada", State.PAID, Instant.EPOCH, new UUID(0, 1), Double.NaN, true, new Place(null, -1));
  private static final String JSON =
      """
      {"customer":"ada","state":"PAID","placed":"1970-01-01T00:00:00Z",\
      "id":"00000000-0000-0000-0000-000000000001","weight":"NaN","gift":true,\
      "place":{"city":null,"floor":-1}}\
      """;

  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void fill() {
    varve = new Cli(folder);
    try (Store store =
        Store.open(folder.resolve("db"), Options.defaults().withChangeRetention(1 << 20))) {
      StoreMap<Long, Order> orders = orders(store);
      byCustomer(orders);
      orders.put(Long.MAX_VALUE, ORDER);
      orders.put(-7L, ORDER);
      orders.headMap(-7L, true).clear();
      StoreMap.open(store, "places", Codec.tuple(Place.class), Codec.instants())
          .putAll(
              Map.of(
                  new Place("a", 2),
                  Instant.EPOCH,
                  new Place("a", 10),
                  Instant.EPOCH,
                  new Place("ab", 1),
                  Instant.EPOCH));
      StoreMap.open(store, "names", Codec.strings().descending(), Codec.doubles())
          .putAll(Map.of("ada", 0.5, "alan", 2.0, "grace", 3.0));
    }
  }

  @Test
  void rowsPrintAsTextAndJson() throws Exception {
    on("orders", "get", "9223372036854775807").prints(JSON + "\n");
    on("orders", "scan", "--from", "0", "--json")
        .prints("{\"key\":9223372036854775807,\"value\":" + JSON + "}\n");
    Files.writeString(folder.resolve("more.tsv"), "abe\t-1e3\n");
    on("names", "load", "more.tsv").succeeds();
    on("names", "scan", "--prefix", "a").prints("alan ==> 2.0\nada ==> 0.5\nabe ==> -1000.0\n");
    on("places", "scan", "--prefix", "{\"city\":\"a\"}")
        .prints(
            """
            {"city":"a","floor":2} ==> 1970-01-01T00:00:00Z
            {"city":"a","floor":10} ==> 1970-01-01T00:00:00Z
            """);
    assertThat(on("orders", "scan", "--hex").succeeds())
        .startsWith("0xFFFFFFFFFFFFFFFF ==> 0x01616461");
    assertThat(varve.run("tail", "db", "--json").succeeds())
        .contains("\"key\":-7,\"value\":" + JSON)
        .doesNotContain("varve.index");
    assertThat(on("orders", "tail").succeeds())
        .contains("put orders -7 ==> " + JSON, "delete orders -7\n");
  }

  @Test
  void aWriteHasTheIndexBuiltAgain() throws Exception {
    assertThat(on("orders", "put", "5", JSON).err()).contains("build the indexes [customer]");
    assertAdasOrders(5L, Long.MAX_VALUE);
    varve.shell("\"$VARVE\" dump db --keyspace orders --hex > all").succeeds();
    on("orders", "delete", "5").succeeds();
    on("orders", "delete-range", "--from", "6").succeeds();
    assertAdasOrders();
    on("orders", "load", "all", "--format", "ldb", "--hex").succeeds();
    assertAdasOrders(5L, Long.MAX_VALUE);
  }

  @Test
  void whatDoesNotFitIsRefusedWithItsComponent() throws Exception {
    on("orders", "get", "1.5").failsWith(2, "KEY", "long");
    on("orders", "put", "1", "ada").failsWith(2, "JSON object");
    on("orders", "put", "1", JSON.replace("PAID", "LOST")).failsWith(2, "VALUE.state", "NEW,PAID");
    on("orders", "put", "1", JSON.replace("-1}", "null}")).failsWith(2, "VALUE.place.floor");
    on("orders", "put", "1", JSON.replace("gift", "gfit")).failsWith(2, "gfit");
    on("orders", "put", "1", "{}").failsWith(2, "lacks", "customer");
    on("orders", "put", "--hex", "01", "02").failsWith(2, "does not fit");
    on("orders", "scan", "--prefix", "1").failsWith(2, "--from");
    on("orders", "dump").failsWith(2, "--hex");
    Files.writeString(folder.resolve("rows.csv"), "1,2\n");
    on("orders", "load", "rows.csv").failsWith(2, "line 1", "the value");
    on("orders", "put", "1", JSON.replace("\"ada\"", "5")).failsWith(2, "VALUE.customer");
    on("names", "put", "a", "1f").failsWith(2, "double");
    on("orders", "delete", "404").prints("");
    assertAdasOrders(Long.MAX_VALUE);
  }

  private Cli.Result on(String keyspace, String command, String... arguments) throws Exception {
    return varve.run(
        Stream.concat(Stream.of(command, "db", "--keyspace", keyspace), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private void assertAdasOrders(Long... keys) {
    try (Store store = Store.open(folder.resolve("db"))) {
      Map<Long, Order> found = byCustomer(orders(store)).find("ada");
      assertThat(found.keySet()).containsExactly(keys);
      assertThat(found.values()).allMatch(ORDER::equals);
    }
  }

  private static StoreMap<Long, Order> orders(Store store) {
    return StoreMap.open(store, "orders", Codec.longs(), Codec.tuple(Order.class));
  }

  private static Index<String, Long, Order> byCustomer(StoreMap<Long, Order> orders) {
    return orders.index("customer", Codec.strings(), Order::customer);
  }
}
