package dev.varve.golden;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Change;
import dev.varve.ChangeFeed;
import dev.varve.Commit;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import dev.varve.options.KeyspaceOptions;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/**
 * Writes a store with recorded options and kept commits, and a repository with two backups of it.
 */
final class RunningStore {
  private RunningStore() {}

  /** Takes a new folder for a new version of the format. */
  public static void main(String[] arguments) throws IOException {
    write(Path.of(arguments[0]));
  }

  static void write(Path folder) throws IOException {
    Files.createDirectory(folder);
    Path directory = folder.resolve("store");
    Backups backups = Backups.at(folder.resolve("backups"));
    try (Store store = Store.open(directory, GoldenStores.OPTIONS.withChangeRetention(1 << 20))) {
      Keyspace rows =
          store.keyspace(
              "rows",
              KeyspaceOptions.parse(
                      "compression=lz4,zstd layout=leveled min-separated-bytes=64 block-bytes=512")
                  .withMerger(Merger.append()));
      store.write(
          new Batch()
              .put(rows, key(1), value(1, 1, 100))
              .merge(rows, key(2), key(2), Instant.ofEpochSecond(4_000_000_000L))
              .put(store.keyspace("dropped"), key(3), key(3)));
      try (BulkWriter writer = BulkWriter.create(folder.resolve("bulk"))) {
        writer.put(key(4), key(4));
        writer.delete(key(5));
        List<Path> tables = writer.finish();
        rows.ingest(tables);
        Files.delete(tables.getFirst());
        Files.delete(folder.resolve("bulk"));
      }
      backups.take(store);
      store.dropKeyspace("dropped");
      rows.deleteRange(Range.from(key(4)));
      try (Store reader = Store.open(directory, GoldenStores.OPTIONS.readOnly())) {
        backups.take(reader);
      }
    }
    Files.write(folder.resolve("rows.txt"), listing(folder, folder.resolve("restored")));
    try (var files = Files.walk(folder.resolve("restored"))) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }

  /** The changes of the store, and the options and rows of it and of each backup. */
  static List<String> listing(Path folder, Path scratch) {
    List<String> lines = new ArrayList<>();
    try (Store store = Store.open(folder.resolve("store"), GoldenStores.OPTIONS.readOnly());
        ChangeFeed feed = store.changes(0)) {
      for (Commit commit; (commit = feed.poll(Duration.ZERO)) != null; ) {
        for (Change change : commit.changes()) {
          lines.add(
              "%d %s %s %s..%s %s %s"
                  .formatted(
                      commit.sequence(),
                      change.kind(),
                      change.keyspace(),
                      hex(change.key()),
                      change.limit().map(RunningStore::hex).orElse(""),
                      hex(change.value()),
                      change.expiresAt().map(Instant::toString).orElse("never")));
        }
      }
      describe(store, lines);
    }
    Backups backups = Backups.at(folder.resolve("backups"));
    for (Backup backup : backups.list()) {
      backups.restore(backup, scratch.resolve("backup" + backup.id()));
      try (Store store =
          Store.open(scratch.resolve("backup" + backup.id()), GoldenStores.OPTIONS)) {
        describe(store, lines);
      }
    }
    return lines;
  }

  private static void describe(Store store, List<String> lines) {
    store.verify();
    lines.add("at " + store.sequence() + ": " + store.keyspace("rows").options());
    lines.addAll(GoldenStores.listing(store));
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
