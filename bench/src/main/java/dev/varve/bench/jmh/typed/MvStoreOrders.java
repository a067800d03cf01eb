package dev.varve.bench.jmh.typed;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.WriteBuffer;
import org.h2.mvstore.type.BasicDataType;
import org.h2.mvstore.type.LongDataType;
import org.h2.mvstore.type.StringDataType;
import org.jspecify.annotations.Nullable;

/**
 * MVStore with data types of its own in place of Java's serialization. All of the memory is its
 * cache, and its unsaved pages come on top. By itself it saves about once a second.
 */
final class MvStoreOrders implements Orders {
  private final MVStore store;
  private final MVMap<Long, Order> map;
  private final boolean savesEachWrite;

  MvStoreOrders(Path folder, int memoryMib, boolean savesEachWrite) {
    this.savesEachWrite = savesEachWrite;
    store =
        new MVStore.Builder()
            .fileName(folder.resolve("orders.mv").toString())
            .cacheSize(memoryMib)
            .open();
    map =
        store.openMap(
            "orders",
            new MVMap.Builder<Long, Order>()
                .keyType(LongDataType.INSTANCE)
                .valueType(new OrderType()));
  }

  @Override
  public void load(int rows) {
    for (long key = 0; key < rows; key++) {
      map.put(key, Order.of(key));
    }
    store.commit();
    store.sync();
  }

  @Override
  public @Nullable Order get(long key) {
    return map.get(key);
  }

  @Override
  public @Nullable Order put(long key, Order order) {
    Order previous = map.put(key, order);
    if (savesEachWrite) {
      store.commit();
    }
    return previous;
  }

  @Override
  public Iterator<Order> from(long key) {
    Cursor<Long, Order> cursor = map.cursor(key);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return cursor.hasNext();
      }

      @Override
      public Order next() {
        var _ = cursor.next();
        return cursor.getValue();
      }
    };
  }

  @Override
  public void close() {
    store.close();
  }

  private static final class OrderType extends BasicDataType<Order> {
    /** The record, the instant, and the headers of two strings and their arrays. */
    private static final int OBJECT_BYTES = 32 + 24 + 2 * 40;

    @Override
    public int getMemory(Order order) {
      return OBJECT_BYTES + order.customer().length() + order.note().length();
    }

    @Override
    public void write(WriteBuffer buffer, Order order) {
      StringDataType.INSTANCE.write(buffer, order.customer());
      Instant placed = order.placed();
      buffer.putLong(placed.getEpochSecond()).putInt(placed.getNano()).putVarLong(order.cents());
      StringDataType.INSTANCE.write(buffer, order.note());
    }

    @Override
    public Order read(ByteBuffer buffer) {
      return new Order(
          DataUtils.readString(buffer),
          Instant.ofEpochSecond(buffer.getLong(), buffer.getInt()),
          DataUtils.readVarLong(buffer),
          DataUtils.readString(buffer));
    }

    @Override
    public Order[] createStorage(int size) {
      return new Order[size];
    }
  }
}
