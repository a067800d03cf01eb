package dev.varve.golden;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.typed.Codec;
import dev.varve.typed.Index;
import dev.varve.typed.StoreMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Typed maps of each format open whole. To write those of a new one, run {@code main}. */
class GoldenMapsTest {
  private static final Path GOLDEN = Path.of("src/test/golden/v2-maps");
  private static final String TOKEN = "token.txt";

  enum State {
    NEW,
    PAID
  }

  record Key(String shop, long number) {}

  record Price(int cents, Double rate) {}

  record Order(String customer, State state, boolean isGift, Price price, Instant at, UUID id) {}

  private static final Map<Key, Order> ORDERS =
      Map.of(
          new Key("a\0b", -1),
          new Order("zoë", State.PAID, true, new Price(-5, -0.0), Instant.MIN, new UUID(-1, 2)),
          new Key("a", Long.MAX_VALUE),
          new Order("ada", State.NEW, false, new Price(7, null), Instant.EPOCH, new UUID(3, -4)),
          new Key("", 0),
          new Order(null, null, false, null, null, null));

  @TempDir Path folder;

  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectory(Path.of(args[0]));
    try (Store store = Store.open(folder.resolve("store"), GoldenStores.OPTIONS)) {
      StoreMap<Key, Order> orders = orders(store);
      Index<String, Key, Order> byCustomer = byCustomer(orders);
      orders.putAll(ORDERS);
      names(store).put("é", new byte[] {0, 1});
      custom(store).put(1.5, "own");
      Files.writeString(folder.resolve(TOKEN), byCustomer.page(1).next().orElseThrow());
      Files.write(folder.resolve("rows.txt"), GoldenStores.listing(store));
    }
  }

  @Test
  void rowsIndexesAndPageTokensReadAsTheyWereWritten() throws IOException {
    GoldenStores.copy(GOLDEN.resolve("store"), folder.resolve("copy"));
    try (Store store = Store.open(folder.resolve("copy"), GoldenStores.OPTIONS)) {
      StoreMap<Key, Order> orders = orders(store);
      Index<String, Key, Order> byCustomer = byCustomer(orders);

      assertThat(orders).isEqualTo(ORDERS);
      assertThat(orders.keySet()).extracting(Key::shop).containsExactly("", "a", "a\0b");
      assertThat(byCustomer.page(9).rows().values())
          .extracting(Order::customer)
          .containsExactly("zoë", "ada");
      assertThat(byCustomer.page(9, Files.readString(GOLDEN.resolve(TOKEN))).rows().values())
          .extracting(Order::customer)
          .containsExactly("ada");
      assertThat(names(store).get("é")).containsExactly(0, 1);
      assertThat(custom(store)).isEqualTo(Map.of(1.5, "own"));
      assertThat(GoldenStores.listing(store))
          .as("nothing was rebuilt")
          .isEqualTo(Files.readAllLines(GOLDEN.resolve("rows.txt")));
    }
  }

  private static StoreMap<Key, Order> orders(Store store) {
    return StoreMap.open(store, "orders", Codec.tuple(Key.class), Codec.tuple(Order.class));
  }

  private static Index<String, Key, Order> byCustomer(StoreMap<Key, Order> orders) {
    return orders.index("customer", Codec.strings().descending(), Order::customer);
  }

  private static StoreMap<String, byte[]> names(Store store) {
    return StoreMap.open(store, "names", Codec.strings(), Codec.bytes());
  }

  private static StoreMap<Double, String> custom(Store store) {
    return StoreMap.open(
        store,
        "custom",
        Codec.doubles(),
        Codec.of("own text", it -> it.getBytes(UTF_8), it -> new String(it, UTF_8)));
  }
}
