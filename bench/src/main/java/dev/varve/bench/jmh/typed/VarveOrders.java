package dev.varve.bench.jmh.typed;

import dev.varve.Store;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.typed.Codec;
import dev.varve.typed.StoreMap;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Varve on its default options, apart from the budget. */
final class VarveOrders implements Orders {
  static final Codec<Order> CODEC = Codec.tuple(Order.class);

  final Store store;

  private final StoreMap<Long, Order> map;
  private final ScheduledExecutorService flusher = Executors.newSingleThreadScheduledExecutor();

  /** A store that need not save each write runs without a log, and flushes every second. */
  VarveOrders(Path folder, int memoryMib, boolean savesEachWrite) {
    Options options = Options.defaults().withBudget(Budget.ofBytes((long) memoryMib << 20));
    store = Store.open(folder, savesEachWrite ? options : options.withoutLog());
    map = StoreMap.open(store, "orders", Codec.longs(), CODEC);
    if (!savesEachWrite) {
      var _ = flusher.scheduleAtFixedRate(store::flush, 1, 1, TimeUnit.SECONDS);
    }
  }

  @Override
  public void load(int rows) {
    for (long key = 0; key < rows; key++) {
      map.put(key, Order.of(key));
    }
    store.flush();
    store.awaitCompaction();
  }

  @Override
  public @Nullable Order get(long key) {
    return map.get(key);
  }

  @Override
  public @Nullable Order put(long key, Order order) {
    return map.put(key, order);
  }

  @Override
  public Iterator<Order> from(long key) {
    return map.tailMap(key).values().iterator();
  }

  @Override
  public void close() {
    flusher.close();
    store.close();
  }
}
