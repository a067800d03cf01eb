package dev.varve.streams.differential;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;

/** Every read method of a store, with one draw of arguments. */
final class Reads {
  final String key;

  /** Either is null for an open end. */
  final String low;

  final String high;
  final Instant from;
  final Instant to;

  private final Settings settings;
  private final List<String> keys;
  private final String prefix;

  Reads(RandomGenerator random, Settings settings, List<String> keys, long now) {
    this.settings = settings;
    this.keys = keys;
    key = Scenario.pick(random, keys);
    prefix = key.substring(0, key.length() - random.nextInt(Math.min(key.length(), 2) + 1));
    String one = Scenario.pick(random, keys);
    String other = Scenario.pick(random, keys);
    // A few ranges are the wrong way round.
    boolean swaps = one.compareTo(other) > 0 && random.nextInt(8) > 0;
    low = random.nextInt(5) == 0 ? null : swaps ? other : one;
    high = random.nextInt(5) == 0 ? null : swaps ? one : other;
    long start = Math.max(0, now - 1000L * random.nextInt(150));
    from = Instant.ofEpochMilli(random.nextInt(4) == 0 ? 0 : start);
    to =
        Instant.ofEpochMilli(
            random.nextInt(4) == 0 ? Long.MAX_VALUE : start + 1000L * random.nextInt(150));
  }

  @SuppressWarnings("unchecked") // Every store that is read has strings for keys.
  List<Read> of(Object store) {
    return switch (store) {
      case ReadOnlyKeyValueStore<?, ?> it -> keyValues((ReadOnlyKeyValueStore<String, ?>) it);
      case ReadOnlyWindowStore<?, ?> it -> windows((ReadOnlyWindowStore<String, ?>) it);
      case ReadOnlySessionStore<?, ?> it -> sessions((ReadOnlySessionStore<String, ?>) it);
      default -> throw new AssertionError(store.getClass());
    };
  }

  boolean comparesAscending() {
    return !RocksDbFaults.runsPastEnd(settings, low, high);
  }

  boolean comparesDescending() {
    return !RocksDbFaults.runsPastEnd(settings, high, low);
  }

  private List<Read> keyValues(ReadOnlyKeyValueStore<String, ?> store) {
    List<Read> reads = new ArrayList<>();
    reads.add(Read.of("get", () -> store.get(key), key));
    reads.add(Read.of("all", store::all));
    reads.add(Read.of("reverseAll", store::reverseAll));
    if (comparesAscending()) {
      reads.add(Read.of("range", () -> store.range(low, high), low, high));
    }
    if (comparesDescending()) {
      reads.add(Read.of("reverseRange", () -> store.reverseRange(low, high), low, high));
    }
    if (!RocksDbFaults.scansPastPrefix(prefix, keys)) {
      reads.add(
          Read.of("prefixScan", () -> store.prefixScan(prefix, new Latin1().serializer()), prefix));
    }
    return reads;
  }

  private List<Read> windows(ReadOnlyWindowStore<String, ?> store) {
    long first = from.toEpochMilli();
    long last = to.toEpochMilli();
    long start = first - first % 10_000;
    List<Read> reads = new ArrayList<>();
    reads.add(Read.of("all", store::all));
    reads.add(Read.of("backwardAll", store::backwardAll));
    reads.add(Read.of("fetch", () -> store.fetch(key, start), key, start));
    reads.add(
        Read.of(
            "fetch of each",
            () ->
                listed(store.all()).stream()
                    .map(it -> store.fetch(it.key(), it.window().start()))
                    .toList()));
    reads.add(Read.of("fetch", () -> store.fetch(key, from, to), key, first, last));
    reads.add(Read.of("backwardFetch", () -> store.backwardFetch(key, from, to), key, first, last));
    reads.add(Read.of("fetchAll", () -> store.fetchAll(from, to), first, last));
    reads.add(Read.of("backwardFetchAll", () -> store.backwardFetchAll(from, to), first, last));
    if (!RocksDbFaults.missesPrefixOf(high, keys)) {
      reads.add(Read.of("fetch", () -> store.fetch(low, high, from, to), low, high, first, last));
      reads.add(
          Read.of(
              "backwardFetch",
              () -> store.backwardFetch(low, high, from, to),
              low,
              high,
              first,
              last));
    }
    return reads;
  }

  /**
   * RocksDB's stores find sessions by their end alone only for the operator that emits on close.
   */
  private List<Read> sessions(ReadOnlySessionStore<String, ?> store) {
    long first = from.toEpochMilli();
    long last = to.toEpochMilli();
    List<Read> reads = new ArrayList<>();
    reads.add(Read.of("fetch", () -> store.fetch(key), key));
    reads.add(Read.of("backwardFetch", () -> store.backwardFetch(key), key));
    reads.add(Read.of("fetchSession", () -> store.fetchSession(key, first, first), key, first));
    reads.add(
        Read.of(
            "fetchSession of each",
            () ->
                listed(store.fetch(key)).stream()
                    .map(it -> store.fetchSession(key, it.window().start(), it.window().end()))
                    .toList(),
            key));
    reads.add(
        Read.of("findSessions", () -> store.findSessions(key, first, last), key, first, last));
    reads.add(
        Read.of(
            "backwardFindSessions",
            () -> store.backwardFindSessions(key, first, last),
            key,
            first,
            last));
    reads.add(Read.of("fetch", () -> store.fetch(low, high), low, high));
    reads.add(Read.of("backwardFetch", () -> store.backwardFetch(low, high), low, high));
    reads.add(
        Read.of(
            "findSessions",
            () -> store.findSessions(low, high, first, last),
            low,
            high,
            first,
            last));
    reads.add(
        Read.of(
            "backwardFindSessions",
            () -> store.backwardFindSessions(low, high, first, last),
            low,
            high,
            first,
            last));
    return reads;
  }

  private static List<Windowed<String>> listed(KeyValueIterator<Windowed<String>, ?> rows) {
    try (rows) {
      List<Windowed<String>> windows = new ArrayList<>();
      rows.forEachRemaining(row -> windows.add(row.key));
      return windows;
    }
  }
}
