package dev.varve.golden;

import static dev.varve.testing.Rows.key;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.Documents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;

/** Writes a store with packed rows, and with dictionaries in a table and in a blob file. */
final class CompressedStore {
  /** A dictionary needs half a megabyte of samples. Long rows keep the listing short. */
  private static final int DOCUMENTS = 100;

  private static final int VALUE_BYTES = 7000;

  private CompressedStore() {}

  /** Takes a new folder for a new version of the format. */
  public static void main(String[] arguments) throws IOException {
    write(Path.of(arguments[0]));
  }

  static void write(Path folder) throws IOException {
    KeyspaceOptions zstd = KeyspaceOptions.defaults().withCompression(Compression.ZSTD);
    Options options =
        GoldenStores.OPTIONS
            .withKeyspace("packed-zstd", zstd)
            .withKeyspace("documents", zstd)
            .withKeyspace("separated", zstd.withValueSeparation(64));
    Files.createDirectory(folder);
    try (Store store = Store.open(folder.resolve("open"), options)) {
      for (int row = 0; row < 100; row++) {
        store.keyspace("packed-lz4").put(Documents.attribute(row), Documents.shortValue(row));
        store.keyspace("packed-zstd").put(Documents.attribute(row), Documents.shortValue(row));
      }
      for (int row = 0; row < DOCUMENTS; row++) {
        store.keyspace("documents").put(key(row), document(row));
        store.keyspace("separated").put(key(row), document(row));
      }
      store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
      store.checkpoint(folder.resolve("checkpoint"));
      Files.write(folder.resolve("rows.txt"), GoldenStores.listing(store));
    }
    try (var files = Files.walk(folder.resolve("open"))) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }

  /** Mostly zeros, so that the files are small. */
  private static byte[] document(int row) {
    return ByteBuffer.allocate(VALUE_BYTES)
        .put(Documents.json(row % 4))
        .put(Documents.json(row % 5 + 4))
        .array();
  }
}
