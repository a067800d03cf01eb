package dev.varve.golden;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.scheduler.Scheduler.Lane;
import dev.varve.internal.store.Environment;
import dev.varve.internal.version.Edit;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.SteppedScheduler;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes the parts of the format that {@link GoldenStores} does not reach: deep levels, a manifest
 * of many edits, a chain of logs with a torn tail, a checkpoint, and files to ingest.
 */
final class RareStates {
  private static final int BUFFER_BYTES = 4 << 10;
  private static final int DEEP_ROWS = 301;
  private static final int LONG_BYTES = 33 << 10;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final Path folder;
  private final Path live;
  private final Store store;

  private RareStates(Path folder, Path live) {
    this.folder = folder;
    this.live = live;
    store =
        Seams.open(
            live,
            options(),
            new Environment(
                Platform.fileSystem(), Platform.allocator(), _ -> scheduler, scheduler, 1024));
  }

  /** Takes a new folder for a new version of the format. */
  public static void main(String[] arguments) throws IOException {
    write(Path.of(arguments[0]), Files.createTempDirectory("varve-golden"));
  }

  static void write(Path folder, Path scratch) throws IOException {
    new RareStates(Files.createDirectory(folder), scratch).write();
  }

  private void write() throws IOException {
    try (store) {
      ingest();
      flushLongThings();
      fillLevels();
      replaceBlobs();
      scheduler.pause(Lane.LEVEL_0);
      scheduler.pause(Lane.COMPACTION);
      flush(new Batch().deleteRange(store.keyspace("ranges"), Range.from(bytes("y"))));
      scheduler.pause(Lane.FLUSH);
      crashWithTwoLogs();
      scheduler.resume(Lane.FLUSH);
      store.checkpoint(folder.resolve("checkpoint"));
      Files.write(folder.resolve("rows.txt"), GoldenStores.listing(store));
    }
  }

  private static Options options() {
    KeyspaceOptions base = KeyspaceOptions.defaults();
    KeyspaceOptions blobs = base.withValueSeparation(32);
    return GoldenStores.OPTIONS
        .withBudget(Budget.ofBytes(64 << 20))
        .withTuning(Tuning.defaults().withWriteBufferBytes(BUFFER_BYTES))
        .withKeyspace(
            "deep",
            base.withLayout(Layout.parse("T2,T2,L3+,L3"))
                .withTuning(Tuning.defaults().withTableBytes(BUFFER_BYTES).withBlockBytes(256)))
        .withKeyspace("plain", base.withCompression(Compression.NONE))
        .withKeyspace("plain-blobs", blobs.withCompression(Compression.NONE))
        .withKeyspace("zstd-blobs", blobs.withCompression(Compression.ZSTD))
        .withKeyspace("appends", base.withMerger(Merger.append()));
  }

  /** It comes first, since an ingest starts a new manifest. */
  private void ingest() {
    try (BulkWriter bulk = BulkWriter.create(folder.resolve("bulk"))) {
      bulk.put(key(1), bytes("ingested"));
      bulk.delete(key(2));
      bulk.put(key(3), bytes("expires later"), GoldenStores.NOW.plusSeconds(60));
      store.keyspace("bulk").ingest(bulk.finish());
    }
  }

  private void fillLevels() {
    for (int write = 0; write < 3 * DEEP_ROWS / 2; write++) {
      int row = 37 * write % DEEP_ROWS;
      store
          .keyspace("deep")
          .put(bytes("tenant-%d/%d/profile".formatted(row % 7, row)), value(row, write, 80));
      scheduler.runUntilIdle();
    }
  }

  /** The first files lose their last reference, which no edit records. */
  private void replaceBlobs() {
    for (String name : List.of("plain-blobs", "zstd-blobs")) {
      for (int round = 0; round < 2; round++) {
        store.keyspace(name).put(key(1), bytes(("round " + round).repeat(30)));
        store.keyspace(name).compact(Range.all());
      }
    }
  }

  /** Its long edit starts a new manifest too, with room for all the edits that follow. */
  private void flushLongThings() {
    Keyspace plain = store.keyspace("plain");
    Keyspace appends = store.keyspace("appends");
    Keyspace ranges = store.keyspace("ranges");
    Batch base = new Batch().put(plain, key(1), new byte[LONG_BYTES]).put(appends, key(1), key(1));
    List.of("a", "b", "m", "x", "y").forEach(key -> base.put(ranges, bytes(key), bytes(key)));
    flush(base);
    // Left open, so that compaction keeps what follows.
    Snapshot _ = store.snapshot();
    // The two bounds make a summary of two chunks.
    Range aroundM = Range.between(bytes("l".repeat(LONG_BYTES)), bytes("n".repeat(LONG_BYTES)));
    flush(
        new Batch()
            .merge(appends, key(1), new byte[LONG_BYTES])
            .deleteRange(ranges, aroundM)
            .delete(ranges, bytes("a"))
            .delete(ranges, bytes("z")));
  }

  private void crashWithTwoLogs() throws IOException {
    Keyspace logged = store.keyspace("logged");
    store.write(
        new Batch()
            .put(logged, bytes("first log"), new byte[BUFFER_BYTES])
            .put(logged, bytes("both logs"), bytes("old")));
    logged.put(bytes("both logs"), bytes("new"));
    store.sync();

    logged.put(bytes("torn"), bytes("never whole"));
    Path crashed = folder.resolve("crashed");
    GoldenStores.copy(live, crashed);
    Edit.Seal end = Seams.engine(store).logManager().log().end();
    Path lastLog =
        Seams.engine(store).tables.directory().file(StoreDirectory.Numbered.LOG, end.log());
    try (FileChannel log = FileChannel.open(crashed.resolve(lastLog.getFileName()), WRITE)) {
      log.truncate(end.end() - 5);
    }
    logged.delete(bytes("torn"));
  }

  private void flush(Batch batch) {
    store.write(batch);
    store.flush();
  }
}
