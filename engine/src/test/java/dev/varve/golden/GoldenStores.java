package dev.varve.golden;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Writes small stores that use every codec and kind of write, and lists what a store holds. */
final class GoldenStores {
  static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  private static final Merger LAST_OPERAND =
      new Merger() {
        @Override
        public String name() {
          return "golden.lastOperand";
        }

        @Override
        public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
          return operands.getLast();
        }
      };

  /** What an application must bring to read them. Their time then stands still. */
  static final Options WITHOUT_CLOCK =
      Options.defaults()
          .withKeyspace("custom", KeyspaceOptions.defaults().withMerger(LAST_OPERAND));

  static final Options OPTIONS = WITHOUT_CLOCK.withClock(InstantSource.fixed(NOW));

  private GoldenStores() {}

  /** Takes a new folder for a new version of the format. */
  public static void main(String[] arguments) throws IOException {
    write(Path.of(arguments[0]));
  }

  static void write(Path folder) throws IOException {
    Files.createDirectory(folder);
    try (Store store = Store.open(folder.resolve("closed"), withEveryFormat())) {
      fillLastLevel(store);
      writeRound(store, 1);
      // Keeps old versions and range deletes in the tables.
      try (Snapshot _ = store.snapshot()) {
        for (int round = 2; round <= 3; round++) {
          writeRound(store, round);
          store.flush();
        }
        ingest(store.keyspace("zstd"), folder.resolve("bulk"));
        writeRound(store, 4);
        store.keyspace("dropped").put(key(1), key(1));
        store.dropKeyspace("dropped");
        store.awaitCompaction();
        store.sync();
        copy(folder.resolve("closed"), folder.resolve("crashed"));
        Files.write(folder.resolve("rows.txt"), listing(store));
      }
    }
  }

  /** A line for each row: its keyspace, key, value's length and CRC32C, and expiry. */
  static List<String> listing(Store store) {
    return store.keyspaceNames().stream()
        .flatMap(name ->
            store
                .keyspace(name)
                .scan(Range.all(), rows -> rows.map(row -> line(name, row)).toList())
                .stream())
        .toList();
  }

  static void copy(Path store, Path copy) throws IOException {
    Files.createDirectory(copy);
    try (Stream<Path> files = Files.list(store)) {
      for (Path file : files.toList()) {
        try {
          Files.copy(file, copy.resolve(file.getFileName()));
        } catch (NoSuchFileException _) {
          // An open store deletes obsolete files in the background.
        }
      }
    }
  }

  private static String line(String keyspace, Entry row) {
    CRC32C checksum = new CRC32C();
    checksum.update(row.value());
    String expiry = row.expiresAt().map(Instant::toString).orElse("-");
    return "%s 0x%s %d %08x %s"
        .formatted(
            keyspace,
            HexFormat.of().formatHex(row.key()),
            row.value().length,
            checksum.getValue(),
            expiry);
  }

  private static Options withEveryFormat() {
    KeyspaceOptions base = KeyspaceOptions.defaults();
    return OPTIONS
        .withKeyspace(
            "plain",
            base.withCompression(Compression.NONE)
                .withTuning(
                    Tuning.defaults()
                        .withBlockBytes(3000)
                        .withAlignedBlocks(true)
                        .withFilterBitsPerKey(0)))
        // Blocks this small make several partitions.
        .withKeyspace(
            "lz4", base.withPrefixFilter(7).withTuning(Tuning.defaults().withBlockBytes(64)))
        .withKeyspace("zstd", base.withCompression(Compression.ZSTD))
        .withKeyspace("blobs", base.withValueSeparation(32))
        .withKeyspace("sums", base.withMerger(Merger.longSum()))
        .withKeyspace("appends", base.withMerger(Merger.append()));
  }

  private static void fillLastLevel(Store store) {
    for (int row = 100; row < 240; row++) {
      store.keyspace("lz4").put(key(row), value(row, 0, 64));
    }
    writeRound(store, 0);
    store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
  }

  private static void ingest(Keyspace keyspace, Path scratch) throws IOException {
    try (BulkWriter bulk = BulkWriter.create(scratch)) {
      bulk.delete(key(20));
      bulk.put(key(21), bytes("ingested"));
      List<Path> files = bulk.finish();
      keyspace.ingest(files);
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(scratch);
  }

  /** Every kind of write. Each round covers fewer rows, so that all rounds stay visible. */
  private static void writeRound(Store store, int round) {
    Batch batch = new Batch();
    int rows = 40 - 7 * round;
    for (String name : List.of("plain", "lz4", "zstd", "blobs")) {
      Keyspace keyspace = store.keyspace(name);
      for (int row = 0; row < rows; row++) {
        batch.put(keyspace, key(row), value(row, round, 20 + 6 * row));
      }
      batch
          .delete(keyspace, key(rows))
          .deleteRange(keyspace, Range.between(key(rows + 1), key(rows + 3)))
          .put(keyspace, key(rows - 1), bytes("expires later"), NOW.plusSeconds(60 + round))
          .put(keyspace, key(rows - 2), bytes("has expired"), NOW)
          .put(keyspace, new byte[0], new byte[0]);
      if (round == 1 && !name.equals("plain")) {
        byte[] twoChunks = new byte[70_000];
        Arrays.fill(twoChunks, 50_000, 65_000, (byte) 7);
        batch.put(keyspace, bytes("large"), twoChunks);
      }
    }
    batch
        .merge(store.keyspace("sums"), bytes("sum"), key(1L << round))
        .merge(store.keyspace("appends"), bytes("text"), bytes("round " + round + ";"))
        .merge(store.keyspace("appends"), bytes("brief"), key(round), NOW.plusSeconds(round))
        .merge(store.keyspace("custom"), key(round / 2), key(round));
    store.write(batch);
  }
}
