package dev.varve.bench.engine;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Varve through its public API, on its defaults apart from the settings that all engines share. */
final class VarveEngine implements Engine {
  private static final String KEYSPACE = "default";

  private final Store store;
  private final Keyspace keyspace;

  VarveEngine(Path directory, EngineSettings settings) {
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(settings.memoryBytes()))
            .withReadMode(settings.readMode())
            .withDurability(settings.durability())
            .withKeyspace(
                KEYSPACE, KeyspaceOptions.defaults().withCompression(settings.compression()));
    store = Store.open(directory, options);
    keyspace = store.keyspace(KEYSPACE);
  }

  @Override
  public Client newClient() {
    return new VarveClient(keyspace);
  }

  @Override
  public void flush() {
    store.flush();
  }

  @Override
  public void compactRecent() {
    keyspace.compactRecent();
  }

  @Override
  public void awaitCompaction() {
    store.awaitCompaction();
  }

  @Override
  public void syncLog() {
    store.sync();
  }

  @Override
  public Map<String, String> describe() {
    Stats stats = store.stats();
    // The lab and the engine are released together, and only a jar carries a version.
    String version = VarveEngine.class.getPackage().getImplementationVersion();
    return Map.of(
        "version", Objects.requireNonNullElse(version, "unpackaged"),
        "file_system", stats.fileSystem(),
        "read_mode", stats.readMode().name().toLowerCase(Locale.ROOT));
  }

  @Override
  public void close() {
    store.close();
  }

  private record VarveClient(Keyspace keyspace) implements Client {
    @Override
    public void put(byte[] key, byte[] value) {
      keyspace.put(key, value);
    }

    @Override
    public int get(byte[] key, byte[] into) {
      return keyspace.get(key, into);
    }

    @Override
    public void getAll(byte[][] keys, byte[][] into, int[] lengths) {
      keyspace.getAll(keys, into, lengths);
    }

    @Override
    public long scan(byte[] start, Direction direction, long limit, RowSink sink) {
      boolean forward = direction == Direction.FORWARD;
      try (Cursor cursor = keyspace.cursor(Range.all())) {
        long rows = 0;
        boolean onRow = forward ? cursor.seek(start) : cursor.seekFloor(start);
        while (onRow) {
          sink.accept(cursor.key(sink.keyBuffer()), cursor.value(sink.valueBuffer()));
          onRow = ++rows < limit && (forward ? cursor.next() : cursor.previous());
        }
        return rows;
      }
    }

    @Override
    public void close() {}
  }
}
