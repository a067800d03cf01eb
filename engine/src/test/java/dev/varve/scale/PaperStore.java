package dev.varve.scale;

import static dev.varve.testing.Rows.key;

import dev.varve.BulkWriter;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.store.Engine;
import dev.varve.internal.store.Environment;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A store on a simulated disk, most of whose tables are only numbers in its manifest. */
final class PaperStore implements AutoCloseable {
  private static final Path DIRECTORY = Path.of("/store");

  final SimulatedFileSystem files = new SimulatedFileSystem(1);
  final SteppedScheduler scheduler = new SteppedScheduler(1);
  Store store = open();

  private int nextKey;

  static byte[] key(int number) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
  }

  /** A new table of the last level, for one key. */
  static Edit.AddTable table(StoreDirectory directory, int keyspace, int key) {
    long number = directory.newFileNumber();
    long never = Expiry.NEVER;
    // A few tombstones, so that the search for garbage cannot simply pass over them.
    TableProperties properties =
        new TableProperties(1000, 1, 0, 0, 0, 0, BlobUses.NONE, 0, 0, never, never, never, 0, 0);
    KeyRange range = new KeyRange(Key.of(key(key)), Key.of(key(key + 1)));
    return new Edit.AddTable(
        keyspace,
        Ladder.LAST_LEVEL,
        1,
        new TableInfo(
            number, directory.names().newSalt(number), 64 << 20, Codecs.LZ4, range, 0, properties));
  }

  /** Appends tables of 64 MiB to the last level in one edit. Their files are empty. */
  List<Path> addTables(String keyspace, int count) {
    var _ = store.keyspace(keyspace);
    Engine engine = Seams.engine(store);
    int id = engine.views.current().tables().keyspace(keyspace).orElseThrow().id();
    List<Edit.Change> changes = new ArrayList<>();
    List<Path> paths = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Edit.AddTable table = table(engine.tables.directory(), id, nextKey++);
      changes.add(table);
      paths.add(
          engine.tables.directory().file(StoreDirectory.Numbered.TABLE, table.table().number()));
      files.disk().write(paths.getLast(), new byte[0]);
    }
    engine.installer.install(new Edit(changes));
    return paths;
  }

  BulkWriter bulkWriter(String keyspace) {
    return Seams.bulkWriter(Path.of("/bulk"), options(), keyspace, environment());
  }

  void reopen() {
    store.close();
    store = open();
  }

  @Override
  public void close() {
    store.close();
  }

  private Store open() {
    return Seams.open(DIRECTORY, options(), environment());
  }

  private static Options options() {
    return Options.defaults()
        .withBudget(Budget.ofBytes(64 << 20))
        .withKeyspace("sums", KeyspaceOptions.defaults().withMerger(Merger.longSum()));
  }

  private Environment environment() {
    return new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
  }
}
