package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.simulation.MapWrites.Kept;
import dev.varve.simulation.MapWrites.Order;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.typed.Codec;
import dev.varve.typed.Index;
import dev.varve.typed.StoreMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A typed map and its index agree with a model, through background work, faults and crashes. */
@ExtendWith(QuietWarnings.class)
@TinyStores
class MapSimulationTest {
  private static final Options TINY =
      Options.defaults()
          .withTuning(
              Tuning.defaults()
                  .withBlockBytes(1024)
                  .withTableBytes(4096)
                  .withWriteBufferBytes(64 << 10));

  private Host host;
  private Store store;
  private StoreMap<Integer, Order> map;
  private Index<String, Integer, Order> index;

  /** The states that a crash may leave, from the last that was synced. */
  private final List<NavigableMap<Integer, Kept>> history = new ArrayList<>();

  @Test
  void theMapAndItsIndexAgreeWithTheirModel() {
    Seeds.forEach(15, 0.03, seed -> play(seed, new SplittableRandom(seed)));
  }

  @ParameterizedTest
  @EnumSource
  void aBuildGoesOnAfterACrashAtAnyPoint(Crash crash) {
    NavigableMap<Integer, Kept> model = new TreeMap<>();
    IntStream.range(0, 3500)
        .forEach(key -> model.put(key, new Kept(new Order("c" + key % 5, 0), Long.MAX_VALUE)));
    Host first = new Host(1);
    List<Host> images = new ArrayList<>();
    open(first, Options.defaults());
    map.putAll(ordersOf(model));
    store.sync();
    first.faults.observe(operation -> {
      if (operation.mutating()) {
        images.add(first.after(crash));
      }
    });
    AtomicInteger calls = new AtomicInteger();
    map.index("customer", Codec.strings(), Order::customer);
    store.sync();
    first.faults.observe(_ -> {});
    store.close();

    Set<Integer> work = new TreeSet<>();
    for (Host image : images) {
      open(image, Options.defaults());
      calls.set(0);
      index =
          map.index(
              "customer",
              Codec.strings(),
              order -> {
                calls.incrementAndGet();
                return order.customer();
              });
      work.add(calls.get());
      check(map, index, model);
      store.close();
    }
    assertThat(work).contains(model.size());
    if (crash == Crash.KILL) {
      assertThat(work).as("rows indexed after the crash").anyMatch(it -> it > 100 && it < 2000);
    }
  }

  private void play(long seed, SplittableRandom random) {
    history.clear();
    history.add(new TreeMap<>());
    recover(new Host(seed));
    for (int step = 0; step < 600; step++) {
      try {
        take(random);
      } catch (StoreException e) {
        host.faults.requireExplained(e);
        crash(random);
      }
    }
    crash(random);
    store.close();
    host.assertNothingHeld();
  }

  private void take(SplittableRandom random) {
    switch (random.nextInt(60)) {
      case 0 -> crash(random);
      case 1 ->
          host.faults.failIo(
              Faults.NEEDS_SPACE,
              random.nextInt(8),
              1,
              random.nextBoolean() ? Outcome.FAIL_BEFORE : Outcome.NO_SPACE);
      case 2 -> host.faults.haltAfter(random.nextInt(12));
      case 3, 4 -> {
        store.flush();
        history.subList(0, history.size() - 1).clear();
      }
      case 5, 6, 7, 8 -> host.time.set(host.time.now() + random.nextInt(6));
      case 9, 10, 11, 12, 13, 14 -> host.scheduler.stepAny();
      case 15 -> {
        map.dropIndex("customer");
        write(random.nextLong(), map, next());
        index = map.index("customer", Codec.strings(), Order::customer);
      }
      case 16, 17, 18 -> {
        NavigableMap<Integer, Kept> model = next();
        long[] seeds = random.longs(4).toArray();
        store.transact(_ -> {
          LongStream.of(seeds).forEach(seed -> write(seed, map, model));
          check(map, index, model);
          return model;
        });
      }
      case 19, 20 -> {
        try (Transaction undone = store.begin()) {
          NavigableMap<Integer, Kept> model = live(history.getLast());
          random.longs(4).forEach(seed -> write(seed, map.in(undone), model));
          checkReads(map.in(undone), index.in(undone), model);
        }
      }
      case 21, 22 -> {
        try (Snapshot snapshot = store.snapshot()) {
          NavigableMap<Integer, Kept> then = live(history.getLast());
          random.longs(4).forEach(seed -> write(seed, map, next()));
          checkReads(map.in(snapshot), index.in(snapshot), then);
        }
      }
      case 23, 24, 25 -> check(map, index, live(history.getLast()));
      default -> write(random.nextLong(), map, next());
    }
  }

  private void write(
      long seed, StoreMap<Integer, Order> target, NavigableMap<Integer, Kept> model) {
    List<Object> results = MapWrites.apply(seed, host.time.now(), target, model);
    assertThat(results.getFirst()).isEqualTo(results.getLast());
  }

  private NavigableMap<Integer, Kept> next() {
    history.add(live(history.getLast()));
    return history.getLast();
  }

  private void crash(SplittableRandom random) {
    Crash crash = List.of(Crash.values()).get(random.nextInt(Crash.values().length));
    if (crash == Crash.KILL && host.faults.strikes() == 0 && history.size() > 2) {
      history.subList(0, history.size() - 2).clear(); // Only the last write can be in doubt.
    }
    Host next = host.after(crash);
    host.faults.halt();
    try {
      store.close();
    } catch (StoreException ofTheDeadProcess) {
      host.faults.requireExplained(ofTheDeadProcess);
    }
    recover(next);
  }

  private void recover(Host next) {
    open(next, TINY);
    NavigableMap<Integer, Kept> found = new TreeMap<>();
    store
        .keyspace("orders")
        .scan(Range.all(), Stream::toList)
        .forEach(row -> {
          int key = Codec.ints().decode(row.key());
          found.put(
              key,
              new Kept(
                  map.get(key), row.expiresAt().map(Instant::toEpochMilli).orElse(Long.MAX_VALUE)));
        });
    assertThat(history.stream().map(this::live)).contains(found);
    index = map.index("customer", Codec.strings(), Order::customer);
    check(map, index, found);
    store.sync();
    history.clear();
    history.add(found);
  }

  private void open(Host next, Options options) {
    host = next;
    store = host.open(host.equip(options));
    map = StoreMap.open(store, "orders", Codec.ints(), Codec.tuple(Order.class));
  }

  /** A read skips an entry that has no row, so the entries are counted too. */
  private void check(
      StoreMap<Integer, Order> rows,
      Index<String, Integer, Order> entries,
      NavigableMap<Integer, Kept> model) {
    int indexed = checkReads(rows, entries, model);
    assertThat(store.keyspace("varve.index:orders:customer").count(Range.after(new byte[0])))
        .isEqualTo(indexed);
  }

  private static int checkReads(
      StoreMap<Integer, Order> rows,
      Index<String, Integer, Order> entries,
      NavigableMap<Integer, Kept> model) {
    List<Map.Entry<Integer, Order>> expected = List.copyOf(ordersOf(model).entrySet());
    assertThat(List.copyOf(rows.entrySet())).isEqualTo(expected);
    List<Map.Entry<Integer, Order>> byCustomer =
        expected.stream()
            .filter(it -> it.getValue().customer() != null)
            .sorted(Comparator.comparing(it -> it.getValue().customer()))
            .toList();
    assertThat(List.copyOf(entries.descending().page(9999).rows().entrySet()))
        .isEqualTo(byCustomer.reversed());
    return byCustomer.size();
  }

  private NavigableMap<Integer, Kept> live(NavigableMap<Integer, Kept> state) {
    NavigableMap<Integer, Kept> live = new TreeMap<>(state);
    live.values().removeIf(kept -> kept.expiresAt() <= host.time.now());
    return live;
  }

  private static Map<Integer, Order> ordersOf(NavigableMap<Integer, Kept> model) {
    Map<Integer, Order> orders = new TreeMap<>();
    model.forEach((key, kept) -> orders.put(key, kept.order()));
    return orders;
  }
}
