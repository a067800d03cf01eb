package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static dev.varve.streams.Task.bytes;
import static dev.varve.streams.Task.key;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;

/** Writes a task's folder with a store of every kind, and lists what such a folder holds. */
@SuppressWarnings("unchecked") // Every store here has Bytes as keys and byte[] as values.
final class GoldenState {
  static final String TASK = "task";
  static final String CONTENT = "content.txt";
  static final String LAYOUT = "layout.txt";

  private static final Duration RETENTION = Duration.ofMinutes(10);
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final long START = 1_800_000_000_000L;
  private static final List<String> KEYS = List.of("", "a", "a\0b");
  private static final HexFormat HEX = HexFormat.of();

  /** Each is closed in the middle of a transaction. */
  private static final StoreSupplier<?> ROLLED_BACK = VarveStores.keyValueStore("rolled-back");

  private static final StoreSupplier<?> STARTED_OVER = VarveStores.keyValueStore("started-over");

  static final List<StoreSupplier<?>> STORES =
      List.of(
          VarveStores.keyValueStore("key-value"),
          VarveStores.timestampedKeyValueStore("key-value-timestamped"),
          VarveStores.timestampedKeyValueStoreWithHeaders("key-value-headers"),
          VarveStores.windowStore("window", RETENTION, WINDOW, false),
          VarveStores.windowStore("window-duplicates", WINDOW, WINDOW, true),
          VarveStores.timestampedWindowStore("window-timestamped", RETENTION, WINDOW, false),
          VarveStores.timestampedWindowStoreWithHeaders("window-headers", RETENTION, WINDOW, false),
          VarveStores.sessionStore("session", RETENTION),
          VarveStores.sessionStoreWithHeaders("session-headers", RETENTION),
          ROLLED_BACK,
          STARTED_OVER);

  private GoldenState() {}

  /** Takes a new folder for a new version of the layout. */
  public static void main(String[] arguments) throws IOException {
    write(Path.of(arguments[0]));
  }

  static void write(Path folder) throws IOException {
    Path state = Files.createDirectory(folder).resolve(TASK);
    List<String> content = new ArrayList<>();
    for (StoreSupplier<?> supplier : STORES) {
      boolean isInterrupted = supplier.equals(ROLLED_BACK) || supplier.equals(STARTED_OVER);
      Map<String, ?> guarantee =
          supplier.equals(ROLLED_BACK)
              ? Task.TRANSACTIONAL
              : supplier.equals(STARTED_OVER) ? Task.EXACTLY_ONCE : Map.of();
      try (Task task = new Task(state, guarantee)) {
        StateStore store = task.open(supplier.get());
        if (supplier.equals(STARTED_OVER)) {
          content.addAll(content(store));
        }
        task.at(7);
        fill(store);
        store.commit(Map.of(CHANGELOG, 100L + STORES.indexOf(supplier)));
        if (!supplier.equals(STARTED_OVER)) {
          content.addAll(content(store));
        }
        if (isInterrupted) {
          task.at(8);
          writeWithoutCommitting((KeyValueStore<Bytes, byte[]>) store);
        }
      }
    }
    Files.write(folder.resolve(CONTENT), content);
    Files.write(folder.resolve(LAYOUT), layout(state));
  }

  /** Repeats the last write, since an open forgets the stream time and so shows expired rows. */
  static void catchUp(StateStore store) {
    if (store instanceof WindowStore<?, ?> || store instanceof SessionStore<?, ?>) {
      putsOf(store).put(key("deleted"), null, time(17));
    }
  }

  /** What Kafka sees of an open store: its format, offset and position, and then each row. */
  static List<String> content(StateStore store) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s timestamped=%s headers=%s offset=%s position=%s"
            .formatted(
                store.name(),
                store instanceof TimestampedBytesStore,
                store instanceof HeadersBytesStore,
                store.committedOffset(CHANGELOG),
                new TreeMap<>(store.getPosition().getPartitionPositions("in"))));
    try (KeyValueIterator<?, byte[]> rows = all(store)) {
      rows.forEachRemaining(
          row -> lines.add("  %s '%s'".formatted(describe(row.key), new String(row.value, UTF_8))));
    }
    return lines;
  }

  static KeyValueIterator<?, byte[]> all(StateStore store) {
    return switch (store) {
      case WindowStore<?, ?> windows -> ((WindowStore<Bytes, byte[]>) windows).all();
      case SessionStore<?, ?> sessions ->
          ((SessionStore<Bytes, byte[]>) sessions).fetch(null, null);
      default -> ((KeyValueStore<Bytes, byte[]>) store).all();
    };
  }

  /** What Varve sees of a closed task: the store, keyspace, key and value of every row. */
  static List<String> layout(Path state) {
    List<String> lines = new ArrayList<>();
    for (StoreSupplier<?> supplier : STORES) {
      try (Store store = Store.open(folderOf(supplier, state), Options.defaults().readOnly())) {
        for (String keyspace : store.keyspaceNames()) {
          for (var row : store.keyspace(keyspace).scan(Range.all(), rows -> rows.toList())) {
            lines.add(
                "%s %s 0x%s 0x%s"
                    .formatted(
                        supplier.name(),
                        keyspace,
                        HEX.formatHex(row.key()),
                        HEX.formatHex(row.value())));
          }
        }
      }
    }
    return lines;
  }

  static Path folderOf(StoreSupplier<?> supplier, Path state) {
    return state.resolve("varve").resolve(supplier.name());
  }

  private static void fill(StateStore store) {
    if (store instanceof KeyValueStore<?, ?>) {
      KeyValueStore<Bytes, byte[]> rows = (KeyValueStore<Bytes, byte[]>) store;
      KEYS.forEach(name -> rows.put(key(name), bytes(store.name())));
      rows.put(key("empty"), bytes(""));
      rows.put(key("deleted"), bytes("deleted"));
      rows.delete(key("deleted"));
    } else {
      fillOverTime(putsOf(store), store.name());
      catchUp(store);
    }
  }

  private static TimedPut putsOf(StateStore store) {
    return store instanceof WindowStore<?, ?>
        ? ((WindowStore<Bytes, byte[]>) store)::put
        : (key, value, end) ->
            ((SessionStore<Bytes, byte[]>) store)
                .put(new Windowed<>(key, new SessionWindow(end - 1500, end)), value);
  }

  private interface TimedPut {
    void put(Bytes key, byte[] value, long time);
  }

  /**
   * With ten minutes of retention, minute 0 is dropped with its segment. Minute 6 stays on disk,
   * and expires only with the delete at minute 17, which a store of duplicates ignores.
   */
  private static void fillOverTime(TimedPut rows, String name) {
    for (int minute : new int[] {0, 6, 9, 15}) {
      for (String key : KEYS) {
        rows.put(key(key), bytes(name + " at " + minute), time(minute));
      }
    }
    rows.put(key("a"), bytes(""), time(15));
  }

  private static void writeWithoutCommitting(KeyValueStore<Bytes, byte[]> rows) {
    rows.put(key("a"), bytes("aborted"));
    rows.put(key("new"), bytes("aborted"));
    rows.delete(key("empty"));
  }

  private static long time(int minute) {
    return START + Duration.ofMinutes(minute).toMillis();
  }

  private static String describe(Object key) {
    return key instanceof Windowed<?> timed
        ? "%s %s..%s".formatted(describe(timed.key()), timed.window().start(), timed.window().end())
        : "0x" + HEX.formatHex(((Bytes) key).get());
  }
}
