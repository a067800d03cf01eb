package dev.varve.bench.jmh.typed;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.ScratchFolder;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * A typed map beside one of H2's MVStore, at equal memory and durability. Keys are drawn uniformly.
 * To survive a crash of the process, MVStore commits after each put.
 *
 * <p>The heap is the engine's memory plus 96 MiB. It must be bounded, because MVStore goes on using
 * the pages that it has evicted until they are collected.
 */
@Warmup(iterations = 4, time = 1, timeUnit = TimeUnit.SECONDS)
@Measurement(iterations = 5, time = 600, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open() first.
public abstract class MapBenchmark extends Microbenchmark {
  private static final int RANGE_ROWS = 100;

  /** The engines. */
  public enum Kind {
    VARVE,
    MVSTORE
  }

  @Param public Kind engine;

  @Param("1000000")
  public int rows;

  /** Fills as much of the heap as Varve has off the heap, so that both engines get equal memory. */
  public byte[] ballast;

  private final SplittableRandom random = new SplittableRandom(1);
  private ScratchFolder folder;
  private Orders orders;

  @Setup
  public void open(BenchmarkParams benchmark) {
    check(rows > RANGE_ROWS, "The map must have more rows than a range");
    folder = new ScratchFolder();
    boolean savesEachWrite = !benchmark.getBenchmark().endsWith("putSavedEachSecond");
    if (engine == Kind.VARVE) {
      ballast = new byte[memoryMib() << 20];
      orders = new VarveOrders(folder.path(), memoryMib(), savesEachWrite);
    } else {
      orders = new MvStoreOrders(folder.path(), memoryMib(), savesEachWrite);
    }
    orders.load(rows);
    for (long key = 0; key < rows; key++) {
      check(Order.of(key).equals(orders.get(key)), "A row is wrong");
    }
  }

  @TearDown
  public void close() {
    orders.close();
    folder.close();
  }

  @Benchmark
  public Order get() {
    long key = random.nextLong(rows);
    return checked(key, orders.get(key));
  }

  /** Each put survives a crash of the process. */
  @Benchmark
  public Order put() {
    long key = random.nextLong(rows);
    return checked(key, orders.put(key, Order.of(key)));
  }

  /** A crash of the process loses about a second. */
  @Benchmark
  public Order putSavedEachSecond() {
    return put();
  }

  /** Reads 100 orders in order. */
  @Benchmark
  public long range() {
    long first = random.nextLong(rows - RANGE_ROWS);
    Iterator<Order> found = orders.from(first);
    long characters = 0;
    for (long key = first; key < first + RANGE_ROWS; key++) {
      characters += checked(key, found.next()).note().length();
    }
    return characters;
  }

  static Order checked(long key, @Nullable Order order) {
    check(order != null && order.cents() == key, "A row is missing");
    return requireNonNull(order);
  }

  abstract int memoryMib();

  /** The rows fit in memory on both engines. */
  @Fork(
      value = 1,
      jvmArgsAppend = {"-Xms1120m", "-Xmx1120m"})
  public static class Cached extends MapBenchmark {
    @Param("1024")
    public int memoryMib;

    @Override
    int memoryMib() {
      return memoryMib;
    }
  }

  /** The rows are four times the memory. What is not cached comes from the page cache. */
  @Fork(
      value = 1,
      jvmArgsAppend = {"-Xms128m", "-Xmx128m"})
  public static class BeyondMemory extends MapBenchmark {
    @Param("32")
    public int memoryMib;

    @Override
    int memoryMib() {
      return memoryMib;
    }
  }
}
