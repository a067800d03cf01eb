package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.bench.BenchException;
import dev.varve.bench.meter.Counter;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads back from RocksDB's own files that it runs as documented. */
class RocksDbEngineTest {
  @TempDir Path folder;

  @Test
  void everyPointOfTheTuningTakesEffect() throws IOException {
    open(Durability.POWER_LOSS).close();

    assertThat(newest("OPTIONS-"))
        .contains(
            "block_size=8192",
            "filter_policy=bloomfilter:10:false",
            "compression=kLZ4Compression",
            "level_compaction_dynamic_level_bytes=true",
            "write_buffer_size=67108864",
            "max_write_buffer_number=4",
            "max_background_jobs=2",
            "max_background_compactions=1",
            "cache_index_and_filter_blocks=false",
            "data_block_index_type=kDataBlockBinaryAndHash",
            "block_restart_interval=4",
            "index_block_search_type=kAuto",
            "uniform_cv_threshold=0.200000",
            "memtable_whole_key_filtering=true",
            "memtable_prefix_bloom_size_ratio=0.020000",
            "allow_concurrent_memtable_write=false",
            "enable_write_thread_adaptive_yield=false",
            "bytes_per_sync=1048576",
            "avoid_unnecessary_blocking_io=true",
            "recycle_log_file_num=4");
    assertThat(newest("LOG"))
        .contains("block_cache_name: FixedHyperClockCache", "capacity : 335544320");
  }

  @Test
  void aSmallWriteBufferScalesTheLevelsAndEveryTweakTakesEffect() throws IOException {
    EngineSettings settings =
        settings(Durability.PROCESS_CRASH)
            .withMemory(1 << 20, 4 << 20)
            .withLayout("universal")
            .withPrefixFilter(12);
    for (Tweak tweak : EnumSet.complementOf(EnumSet.of(Tweak.DEFAULT_SIZES, Tweak.READ_ONLY))) {
      settings = settings.with(tweak);
    }
    EngineKind.ROCKSDB.open(folder, settings).close();

    assertThat(newest("OPTIONS-"))
        .contains(
            "write_buffer_size=4194304",
            "target_file_size_base=4194304",
            "max_bytes_for_level_base=16777216",
            "compaction_style=kCompactionStyleUniversal",
            "prefix_extractor=rocksdb.FixedPrefix.12",
            "block_align=true",
            "cache_index_and_filter_blocks=true",
            "filter_policy=nullptr",
            "recycle_log_file_num=4");
    assertThat(newest("LOG")).contains("block_cache_name: LRUCache");
  }

  @Test
  void theRowCacheComesOnTopOfTheBlockCacheAndSizesCanStayAtTheirDefaults() throws IOException {
    EngineSettings settings = settings(Durability.PROCESS_CRASH).withMemory(1 << 20, 4 << 20);
    EngineKind.ROCKSDB_ROW_CACHE.open(folder, settings.with(Tweak.DEFAULT_SIZES)).close();

    assertThat(newest("OPTIONS-"))
        .contains("target_file_size_base=67108864", "max_bytes_for_level_base=268435456");
    assertThat(newest("LOG"))
        .contains("capacity : 17825792")
        .anyMatch(line -> line.endsWith("Options.row_cache: 1048576"));
  }

  @Test
  void theCountersAddUpToTheTablesAndBlobsOnDisk() {
    EngineSettings settings =
        settings(Durability.PROCESS_CRASH).withSeparation(new Separation(4096, 0.2, 0.25));
    try (Engine engine = EngineKind.ROCKSDB.open(folder, settings);
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      for (int key = 0; key < 100; key++) {
        client.put(new byte[] {(byte) key}, new byte[4096]);
      }
      engine.flush();

      assertThat(engine.shape().blobBytes()).isGreaterThan(100 * 4096);
      assertThat(engine.counts().get(Counter.TABLE_WRITE_BYTES))
          .isCloseTo((double) engine.shape().bytes(), withinPercentage(2));
      assertThat(engine.counts().get(Counter.COMPACTION_SECONDS)).isZero();
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void waitingEndsThoughUniversalCompactionStaysPendingWithNothingToMerge() {
    try (Engine engine =
            EngineKind.ROCKSDB.open(
                folder, settings(Durability.PROCESS_CRASH).withLayout("universal"));
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      // As many runs as set a compaction off, each too small to be merged with the one before.
      for (int valueBytes = 1 << 20; valueBytes >= 1 << 14; valueBytes /= 4) {
        client.put(new byte[] {1}, new byte[valueBytes]);
        engine.flush();
      }
      engine.awaitCompaction();
      assertThat(engine.shape().levels()).map(Shape.Level::runs).containsExactly(4);

      engine.compactRecent();
      assertThat(engine.shape().levels()).map(Shape.Level::runs).containsExactly(1);
    }
  }

  @Test
  void compactRecentEmptiesLevelZero() throws IOException {
    try (Engine engine = open(Durability.PROCESS_CRASH);
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      client.put(new byte[] {1}, new byte[] {2});
      engine.flush();
      engine.compactRecent();
    }
    assertThat(newest("LOG")).anyMatch(line -> line.contains("files[0 0 0 0 0 0 1]"));
  }

  @Test
  void itsOwnOptionsOverrideTheTuningAndThoseThatItLacksAreLeftOut() {
    Map<String, String> own =
        Map.of(
            "block_size",
            "4096",
            "checksum",
            "kCRC32c",
            "compaction_style",
            "kCompactionStyleUniversal",
            "max_open_files",
            "77",
            "no_such_option",
            "1");
    try (Engine engine =
        EngineKind.ROCKSDB.open(folder, settings(Durability.PROCESS_CRASH).withOptions(own))) {
      StoreSetUp setUp = engine.setUp();

      assertThat(setUp.leftOut()).containsExactly("no_such_option");
      assertThat(setUp.layout()).isEqualTo("universal");
      own.forEach((name, value) ->
          assertThat(setUp.options().get(name))
              .isEqualTo(setUp.leftOut().contains(name) ? null : value));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ROCKSDB, block_size",
    "ROCKSDB, max_open_files",
    "ROCKSDB, compression",
    "VARVE, block_bytes",
    "VARVE, aligned_blocks"
  })
  void aBadValueIsNamed(EngineKind kind, String name) {
    EngineSettings settings = settings(Durability.PROCESS_CRASH).withOptions(Map.of(name, "lots"));

    assertThatExceptionOfType(BenchException.class)
        .isThrownBy(() -> kind.open(folder, settings))
        .withMessageContaining(name + " cannot be 'lots'");
  }

  private Engine open(Durability durability) {
    return EngineKind.ROCKSDB.open(
        folder, new EngineSettings(64 << 20, ReadMode.BUFFERED, Compression.LZ4, durability));
  }

  private static EngineSettings settings(Durability durability) {
    return new EngineSettings(64 << 20, ReadMode.BUFFERED, Compression.NONE, durability);
  }

  private List<String> newest(String prefix) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      Path file =
          files
              .filter(path -> path.getFileName().toString().startsWith(prefix))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      return Files.readAllLines(file).stream().map(String::strip).toList();
    }
  }
}
