package dev.varve.bench.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * The size of compacted tables beside RocksDB's, for each file of tab-separated keys and values in
 * the folder {@code -Drows}. RocksDB has its default restart interval, which takes less space than
 * the lab's, and for zstd a dictionary as its manual advises.
 */
class SizeBenchmark {
  private static final int DICTIONARY_BYTES = 16 << 10;

  @TempDir Path folder;

  @Test
  @EnabledIfSystemProperty(named = "rows", matches = ".+")
  void overRocksDb() throws Exception {
    RocksDB.loadLibrary();
    for (Path file : list(Path.of(System.getProperty("rows")))) {
      Map<String, String> rows = new TreeMap<>();
      for (String line : Files.readAllLines(file)) {
        rows.put(line.substring(0, line.indexOf('\t')), line.substring(line.indexOf('\t') + 1));
      }
      for (Compression codec : List.of(Compression.LZ4, Compression.ZSTD)) {
        double ours = bytesOf(varve(rows, codec), ".table");
        double theirs = bytesOf(rocksDb(rows, codec), ".sst");
        System.out.printf(
            "%-16s %,10d rows %-4s %,11.0f / %,11.0f = %.2f%n",
            file.getFileName(), rows.size(), codec, ours, theirs, ours / theirs);
      }
    }
  }

  private Path varve(Map<String, String> rows, Compression codec) throws IOException {
    Path directory = Files.createTempDirectory(folder, "varve");
    KeyspaceOptions options = KeyspaceOptions.defaults().withCompression(codec);
    try (Store store = Store.open(directory, Options.defaults().withKeyspace("k", options))) {
      Keyspace keyspace = store.keyspace("k");
      rows.forEach((key, value) -> keyspace.put(key.getBytes(UTF_8), value.getBytes(UTF_8)));
      keyspace.compact(Range.all());
      rows.forEach((key, value) ->
          assertThat(keyspace.get(key.getBytes(UTF_8))).isEqualTo(value.getBytes(UTF_8)));
    }
    return directory;
  }

  private Path rocksDb(Map<String, String> rows, Compression codec)
      throws IOException, RocksDBException {
    Path directory = Files.createTempDirectory(folder, "rocksdb");
    int dictionaryBytes = codec == Compression.ZSTD ? DICTIONARY_BYTES : 0;
    try (BloomFilter filter = new BloomFilter(10);
        CompressionOptions compression =
            new CompressionOptions()
                .setMaxDictBytes(dictionaryBytes)
                .setZStdMaxTrainBytes(100 * dictionaryBytes);
        org.rocksdb.Options options =
            new org.rocksdb.Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.valueOf(codec + "_COMPRESSION"))
                .setCompressionOptions(compression)
                .setTableFormatConfig(
                    new BlockBasedTableConfig().setBlockSize(8 << 10).setFilterPolicy(filter));
        CompactRangeOptions whole =
            new CompactRangeOptions()
                .setBottommostLevelCompaction(
                    CompactRangeOptions.BottommostLevelCompaction.kForce);
        RocksDB db = RocksDB.open(options, directory.toString())) {
      for (Map.Entry<String, String> row : rows.entrySet()) {
        db.put(row.getKey().getBytes(UTF_8), row.getValue().getBytes(UTF_8));
      }
      db.compactRange(db.getDefaultColumnFamily(), null, null, whole);
    }
    return directory;
  }

  private static double bytesOf(Path directory, String ending) throws IOException {
    return list(directory).stream()
        .filter(file -> file.toString().endsWith(ending))
        .mapToDouble(file -> (double) file.toFile().length())
        .sum();
  }

  private static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }
}
