package dev.varve.bench.jmh.typed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.ScratchFolder;
import dev.varve.keys.KeyReader;
import dev.varve.typed.Codec;
import dev.varve.typed.StoreMap;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What the typed layer adds to a cached get, and what a store in memory takes to open. */
@Warmup(iterations = 4, time = 1, timeUnit = TimeUnit.SECONDS)
@Measurement(iterations = 5, time = 600, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open() first.
public class TypedBenchmark extends Microbenchmark {
  @Param("200000")
  public int rows;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ByteBuffer key = ByteBuffer.allocate(Long.BYTES);
  private ScratchFolder folder;
  private VarveOrders orders;
  private Keyspace raw;

  @Setup
  public void open() {
    folder = new ScratchFolder();
    orders = new VarveOrders(folder.path(), 1024, /* savesEachWrite= */ true);
    orders.load(rows);
    raw = orders.store.keyspace("orders");
  }

  @TearDown
  public void close() {
    orders.close();
    folder.close();
  }

  @Benchmark
  public Order typedGet() {
    long row = random.nextLong(rows);
    return MapBenchmark.checked(row, orders.get(row));
  }

  /** The keyspace's get with a reused key, and then the map's codec. */
  @Benchmark
  public Order rawGet() {
    long row = random.nextLong(rows);
    return MapBenchmark.checked(row, VarveOrders.CODEC.decode(read(row)));
  }

  /** The same with code written for this record, which has no null. */
  @Benchmark
  public Order rawGetDecodedByHand() {
    long row = random.nextLong(rows);
    KeyReader fields = KeyReader.of(read(row));
    String customer = fields.readBoolean() ? new String(fields.readBytes(), UTF_8) : "";
    Instant placed = fields.readBoolean() ? fields.readInstant() : Instant.EPOCH;
    long cents = fields.readLong();
    String note = fields.readBoolean() ? new String(fields.readBytes(), UTF_8) : "";
    return MapBenchmark.checked(row, new Order(customer, placed, cents, note));
  }

  /** Opens a store in memory, writes a row to a new map, and closes the store. */
  @Benchmark
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void storeInMemory() {
    try (Store store = Store.inMemory()) {
      StoreMap.open(store, "orders", Codec.longs(), VarveOrders.CODEC).put(1L, Order.of(1));
    }
  }

  private byte[] read(long row) {
    return requireNonNull(raw.get(key.putLong(0, row ^ Long.MIN_VALUE).array()));
  }
}
